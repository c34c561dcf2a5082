func.func @main(%a: tensor<2x2xf32>) -> tensor<2x2xi1> {
  %0 = mhlo.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %1 = "mhlo.transpose"(%0) {permutation = dense<[1, 0]> : tensor<2xi64>} : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %2 = "mhlo.dot_general"(%a, %1) {dot_dimension_numbers = #mhlo.dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [0]>, precision_config = [#mhlo<precision HIGH>, #mhlo<precision HIGHEST>]} : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  %3 = mhlo.custom_call @log(%2) {has_side_effect = true} : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %4 = mhlo.compare LT, %3, %a, FLOAT : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xi1>
  return %4 : tensor<2x2xi1>
}
