// A product, a bias and an activation become one op.
// RUN: pirls opt --pass matmul_add_act_fuse_pass %s | filecheck %s
// CHECK-NOT: "pd_op.matmul"
// CHECK: "pd_op.fc"
// CHECK-SAME: activation_type:"relu"
// CHECK-NOT: "pd_op.relu"
{
    (%rows) = "pd_op.data" () {dtype:float32,name:"rows",place:Place(cpu),shape:[5,6],stop_gradient:[true]} : () -> tensor<5x6xf32>
    (%kernel) = "builtin.parameter" () {parameter_name:"kernel",persistable:[true],stop_gradient:[false]} : () -> tensor<6x2xf32>
    (%bias) = "builtin.parameter" () {parameter_name:"bias",persistable:[true],stop_gradient:[false]} : () -> tensor<2xf32>
    (%product) = "pd_op.matmul" (%rows, %kernel) {stop_gradient:[false],transpose_x:false,transpose_y:false} : (tensor<5x6xf32>, tensor<6x2xf32>) -> tensor<5x2xf32>
    (%sum) = "pd_op.add" (%product, %bias) {stop_gradient:[false]} : (tensor<5x2xf32>, tensor<2xf32>) -> tensor<5x2xf32>
    (%active) = "pd_op.relu" (%sum) {stop_gradient:[false]} : (tensor<5x2xf32>) -> tensor<5x2xf32>
    (%scores) = "pd_op.fetch" (%active) {col:0,name:"scores",persistable:[true],stop_gradient:[false]} : (tensor<5x2xf32>) -> tensor<5x2xf32>
}
