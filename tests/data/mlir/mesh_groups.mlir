module {
  sdy.mesh @mesh = <["a"=4, "b"=2]>
  func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}], unreduced={"b"}>}) -> (tensor<8xf32>, tensor<8xf32>, tensor<4xf32>) {
    %0 = "stablehlo.all_gather"(%arg0) <{all_gather_dim = 0 : i64, replica_groups = #stablehlo.replica_group_mesh_axes<mesh = @mesh, axes = [#stablehlo.axis_ref<name = "a", sub_axis_info = (1)2>]>}> : (tensor<4xf32>) -> tensor<8xf32>
    %1 = "stablehlo.async_start"(%arg0) ({
    ^bb0(%arg2: tensor<4xf32>):
      %5 = "stablehlo.all_gather"(%arg2) <{all_gather_dim = 0 : i64, replica_groups = #stablehlo.replica_group_mesh_axes<mesh = #stablehlo.mesh<axes=[<name = "c", size = 2>, <name = "d", size = 2>], device_ids=dense<[3, 2, 1, 0]> : tensor<4xi64>>, axes = [#stablehlo.axis_ref<name = "c">]>}> : (tensor<4xf32>) -> tensor<8xf32>
      stablehlo.return %5 : tensor<8xf32>
    }) : (tensor<4xf32>) -> !stablehlo.future<tensor<8xf32>>
    %2 = "stablehlo.async_done"(%1) : (!stablehlo.future<tensor<8xf32>>) -> tensor<8xf32>
    %3 = sdy.all_reduce {"b"} %arg1 out_sharding=<@mesh, [{}]> : tensor<4xf32>
    %4 = sdy.propagation_barrier %3 allowed_direction=BACKWARD : tensor<4xf32>
    return %0, %2, %4 : tensor<8xf32>, tensor<8xf32>, tensor<4xf32>
  }
}
