{
    (%0) = "builtin.parameter" () {is_distributed:[false],is_parameter:[true],need_clip:[true],parameter_name:"linear_0.b_0",persistable:[true],stop_gradient:[false],trainable:[true]} : () -> tensor<3xf32>
    (%1) = "builtin.parameter" () {is_distributed:[false],is_parameter:[true],need_clip:[true],parameter_name:"linear_0.w_0",persistable:[true],stop_gradient:[false],trainable:[true]} : () -> tensor<4x3xf32>
    (%2) = "pd_op.data" () {dtype:float32,name:"x",place:Place(undefined:0),shape:[-1,4],stop_gradient:[false]} : () -> tensor<-1x4xf32>
    (%3) = "pd_op.matmul" (%2, %1) {stop_gradient:[false],struct_name:"/Linear/",transpose_x:false,transpose_y:false} : (tensor<-1x4xf32>, tensor<4x3xf32>) -> tensor<-1x3xf32>
    (%4) = "pd_op.add" (%3, %0) {stop_gradient:[false],struct_name:"/Linear/"} : (tensor<-1x3xf32>, tensor<3xf32>) -> tensor<-1x3xf32>
    (%5) = "pd_op.full_int_array" () {dtype:int64,place:Place(cpu),stop_gradient:[true],value:[]} : () -> tensor<0xi64>
    (%6) = "pd_op.sum" (%2, %5) {dtype:Undefined,keepdim:false,stop_gradient:[false]} : (tensor<-1x4xf32>, tensor<0xi64>) -> tensor<f32>
    (%7) = "pd_op.full" () {dtype:float32,place:Place(undefined:0),shape:[],stop_gradient:[true],value:0} : () -> tensor<f32>
    (%8) = "pd_op.greater_than" (%6, %7) {stop_gradient:[true]} : (tensor<f32>, tensor<f32>) -> tensor<b>
    (%9) = "pd_op.if" (%8) {stop_gradient:[false]} -> tensor<-1x3xf32> {
        (%10) = "pd_op.tanh" (%4) {stop_gradient:[false]} : (tensor<-1x3xf32>) -> tensor<-1x3xf32>
        () = "cf.yield" (%10) {} : (tensor<-1x3xf32>) -> 
    } else {
        (%11) = "pd_op.relu" (%4) {stop_gradient:[false]} : (tensor<-1x3xf32>) -> tensor<-1x3xf32>
        () = "cf.yield" (%11) {} : (tensor<-1x3xf32>) -> 
    }
    (%12) = "pd_op.full" () {dtype:float32,place:Place(undefined:0),shape:[1],stop_gradient:[true],value:0} : () -> tensor<1xf32>
    (%13) = "pd_op.full" () {dtype:float32,place:Place(undefined:0),shape:[],stop_gradient:[true],value:3} : () -> tensor<f32>
    (%14) = "pd_op.less_than" (%12, %13) {stop_gradient:[true]} : (tensor<1xf32>, tensor<f32>) -> tensor<1xb>
    (%15, %16) = "pd_op.while" (cond=%14, inputs=%12, %9) { 
    ^%arg_0 {}, %arg_1 {}
        (%17) = "pd_op.full" () {dtype:float32,place:Place(cpu),shape:[1],stop_gradient:[true],value:2} : () -> tensor<1xf32>
        (%18) = "pd_op.scale" (%arg_1, %17) {bias:0,bias_after_scale:true,stop_gradient:[false]} : (tensor<-1x3xf32>, tensor<1xf32>) -> tensor<-1x3xf32>
        (%19) = "pd_op.full" () {dtype:float32,place:Place(cpu),shape:[1],stop_gradient:[true],value:1} : () -> tensor<1xf32>
        (%20) = "pd_op.scale" (%arg_0, %19) {bias:1,bias_after_scale:true,stop_gradient:[true]} : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xf32>
        (%21) = "pd_op.full" () {dtype:float32,place:Place(undefined:0),shape:[],stop_gradient:[true],value:3} : () -> tensor<f32>
        (%22) = "pd_op.less_than" (%20, %21) {stop_gradient:[true]} : (tensor<1xf32>, tensor<f32>) -> tensor<1xb>
        () = "cf.yield" (%22, %20, %18) {} : (tensor<1xb>, tensor<1xf32>, tensor<-1x3xf32>) -> 
    }
    (%23) = "pd_op.full" () {dtype:float32,place:Place(cpu),shape:[1],stop_gradient:[true],value:1} : () -> tensor<1xf32>
    (%24) = "pd_op.scale" (%16, %23) {bias:0.25,bias_after_scale:true,stop_gradient:[false]} : (tensor<-1x3xf32>, tensor<1xf32>) -> tensor<-1x3xf32>
    (%25) = "pd_op.fetch" (%24) {col:0,name:"fetch_name_0",persistable:[true],stop_gradient:[false]} : (tensor<-1x3xf32>) -> tensor<-1x3xf32>
}
