func.func @main(%a: tensor<4x4xf32>, %v: tensor<4xf32>, %p: tensor<i1>, %n: tensor<i32>) -> (tensor<4x4xf32>, tensor<4xf32>, tensor<2x4xf32>, tensor<i32>, !stablehlo.token) {
  %l = stablehlo.cholesky %a, lower = true : tensor<4x4xf32>
  %s = "stablehlo.triangular_solve"(%l, %a) {left_side = true, lower = false, unit_diagonal = true, transpose_a = #stablehlo<transpose ADJOINT>} : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  %b:3 = "stablehlo.batch_norm_training"(%s, %v, %v) {epsilon = 1.0e-03 : f32, feature_index = 1 : i64} : (tensor<4x4xf32>, tensor<4xf32>, tensor<4xf32>) -> (tensor<4x4xf32>, tensor<4xf32>, tensor<4xf32>)
  %i = "stablehlo.batch_norm_inference"(%b#0, %v, %v, %b#1, %b#2) {epsilon = 0.0 : f32, feature_index = 0 : i64} : (tensor<4x4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<4x4xf32>
  %d = stablehlo.dot %i, %v : (tensor<4x4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %f = "stablehlo.if"(%p) ({
    %0 = stablehlo.subtract %d, %v : tensor<4xf32>
    stablehlo.return %0 : tensor<4xf32>
  }, {
    stablehlo.return %v : tensor<4xf32>
  }) : (tensor<i1>) -> tensor<4xf32>
  %m = "stablehlo.map"(%f, %v) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %0 = stablehlo.atan2 %x, %y : tensor<f32>
    stablehlo.return %0 : tensor<f32>
  }) {dimensions = array<i64: 0>} : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %w = stablehlo.broadcast %m, sizes = [2] : (tensor<4xf32>) -> tensor<2x4xf32>
  %t0 = stablehlo.create_token : !stablehlo.token
  %in:3 = "stablehlo.infeed"(%t0) {infeed_config = "in"} : (!stablehlo.token) -> (tensor<4xf32>, tensor<i32>, !stablehlo.token)
  %t1 = "stablehlo.outfeed"(%in#0, %a, %in#2) {outfeed_config = "out"} : (tensor<4xf32>, tensor<4x4xf32>, !stablehlo.token) -> !stablehlo.token
  %t2 = "stablehlo.send"(%m, %t1) {channel_handle = #stablehlo.channel_handle<handle = 1, type = 2>, is_host_transfer = true} : (tensor<4xf32>, !stablehlo.token) -> !stablehlo.token
  %r:2 = "stablehlo.recv"(%t2) {channel_handle = #stablehlo.channel_handle<handle = 2, type = 3>, is_host_transfer = true} : (!stablehlo.token) -> (tensor<4xf32>, !stablehlo.token)
  %t3 = stablehlo.after_all %t1, %r#1 : !stablehlo.token
  %c = "stablehlo.collective_broadcast"(%r#0) {replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<4xf32>) -> tensor<4xf32>
  %bounded = stablehlo.set_dimension_size %c, %n, dim = 0 : (tensor<4xf32>, tensor<i32>) -> tensor<?xf32, #stablehlo.bounds<4>>
  %size = stablehlo.get_dimension_size %bounded, dim = 0 : (tensor<?xf32, #stablehlo.bounds<4>>) -> tensor<i32>
  return %i, %c, %w, %size, %t3 : tensor<4x4xf32>, tensor<4xf32>, tensor<2x4xf32>, tensor<i32>, !stablehlo.token
}
