import paddle


def case_add(r):
    dims = r.dims()
    r.backward(paddle.tanh(r.tensor(dims) + r.tensor(r.broadcastable(dims))))
