#a = [@g, {k = 1.5 : f32}]
!t = tuple<tensor<2xf32>, i1>
module @m {
  func.func @main(%x: tensor<2xf32> {a = #a} loc("x")) -> (!t {b}) {
    %0:2 = "d.op"(%x) <{f = #a}> ({
    ^bb0(%y: i32):
      cf.br ^bb1(%y : i32)
    ^bb1(%z: i32):
      d.yield %z, %x : i32, tensor<2xf32>
    }) : (tensor<2xf32>) -> (!t, i1) loc(#l)
    %1 = call @g() : () -> tensor<2xi1>
    return %0#0 : !t
  }
  func.func private @g() -> tensor<2xi1> {
    %c = stablehlo.constant dense<[true, false]> : tensor<2xi1>
    return %c : tensor<2xi1>
  }
}
#l = loc(fused["a/b"(callsite("f.py":1:2 at unknown)), "c"])
