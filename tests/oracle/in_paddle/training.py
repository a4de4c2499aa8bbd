"""Static training programs. Each builder adds its ops to the current program."""

from functools import partial

import paddle
from paddle import nn, optimizer
from paddle.static import data


def small_net():
    return nn.Sequential(
        nn.Conv2D(3, 4, 3),
        nn.BatchNorm2D(4),
        nn.LeakyReLU(0.1),
        nn.MaxPool2D(2),
        nn.Flatten(),
        nn.Dropout(0.3),
        nn.Linear(36, 10),
    )


def classification_loss(net, size=8):
    logits = net(data("image", [-1, 3, size, size]))
    return nn.functional.cross_entropy(logits, data("label", [-1, 1], "int64"))


def train(kind, **options):
    kind(learning_rate=0.01, **options).minimize(classification_loss(small_net()))


def train_vision(name):
    net = getattr(paddle.vision.models, name)(num_classes=10)
    optimizer.Momentum(0.1, weight_decay=1e-4).minimize(classification_loss(net, 224))


def train_language_model(layers):
    encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(16, 2, 32), layers)
    logits = nn.Linear(16, 100)(encoder(nn.Embedding(100, 16)(data("tokens", [-1, 12], "int64"))))
    loss = nn.functional.cross_entropy(logits, data("next", [-1, 12], "int64"))
    optimizer.AdamW(optimizer.lr.NoamDecay(16, 10), grad_clip=nn.ClipGradByGlobalNorm(1.0)).minimize(loss)


def train_mixed_precision(level):
    net = nn.Sequential(nn.Linear(4, 16), nn.ReLU(), nn.Linear(16, 10))
    sgd = optimizer.SGD(parameters=net.parameters(), multi_precision=True)
    net, sgd = paddle.amp.decorate(net, sgd, level=level, dtype="bfloat16")
    with paddle.amp.auto_cast(level=level, dtype="bfloat16"):
        out = net(data("x", [-1, 4]))
    loss = out.astype("float32").mean()
    scaler = paddle.amp.GradScaler()
    scaler.minimize(sgd, scaler.scale(loss))


def train_through_branch():
    hidden = nn.Linear(4, 4)(data("x", [-1, 4]))
    out = paddle.static.nn.cond(hidden.mean() > 0, lambda: hidden.tanh() * hidden, lambda: hidden.exp())
    optimizer.SGD(0.1).minimize(out.mean())


def train_through_loop():
    hidden = nn.Linear(4, 4)(data("x", [-1, 4]))
    _, out = paddle.static.nn.while_loop(
        lambda step, _: step < 3, lambda step, h: [step + 1, h.tanh() * h], [paddle.zeros([1]), hidden]
    )
    optimizer.SGD(0.1).minimize(out.mean())


PROGRAMS = {
    "train_momentum": partial(train, optimizer.Momentum, use_nesterov=True, weight_decay=1e-4),
    "train_rmsprop": partial(train, optimizer.RMSProp, centered=True),
    "train_lamb": partial(train, optimizer.Lamb, grad_clip=nn.ClipGradByNorm(2.0)),
    **{
        f"train_{name.lower()}": partial(train, getattr(optimizer, name))
        for name in ("Adadelta", "Adagrad", "Adamax", "NAdam", "RAdam")
    },
    "train_language_model": partial(train_language_model, 1),
    "train_amp_o1": partial(train_mixed_precision, "O1"),
    "train_amp_o2": partial(train_mixed_precision, "O2"),
}

LARGE_PROGRAMS = {
    "train_language_model_12": partial(train_language_model, 12),
    **{f"train_{name}": partial(train_vision, name) for name in ("resnet50", "mobilenet_v3_small")},
}

# The gradient of control flow uses `cf` stack ops, which Paddle leaves out or aborts on when it saves.
UNSAVABLE_PROGRAMS = {"train_through_branch": train_through_branch, "train_through_loop": train_through_loop}
