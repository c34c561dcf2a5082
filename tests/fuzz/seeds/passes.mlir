// -----// IR Dump After CSE (cse) //----- //
module {
  func.func @main(%x: i32) {
    return
  }
}
// -----// IR Dump After Inliner (inline) ('func.func' operation: @main) //----- //
func.func @main(%x: i32) {
  %0 = d.op %x : i32
  return
}
