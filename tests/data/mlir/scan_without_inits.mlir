module {
  func.func @main(%arg0: tensor<4xf32>) -> tensor<4xf32> {
    %0 = chlo.scan(%arg0) inits () dimension=0  attributes {scan_dim_size = 4 : i64} {
    ^bb0(%input: tensor<f32>):
      %1 = stablehlo.negate %input : tensor<f32>
      stablehlo.return %1 : tensor<f32>
    } : (tensor<4xf32>) -> tensor<4xf32>
    return %0 : tensor<4xf32>
  }
}
