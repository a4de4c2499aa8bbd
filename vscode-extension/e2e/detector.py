"""detector.py save FOLDER, in Paddle, exports a detector and notes its boxes and scores before the NMS.

detector.py compare FOLDER FILE, in ONNX Runtime, prints the file's inputs and outputs and its largest error.
"""

import json
import sys

import numpy as np

command, folder, *files = sys.argv[1:]
FEED = {
    "image": np.random.default_rng(0).normal(size=(1, 3, 32, 32)).astype("float32"),
    "scale_factor": np.array([[0.5, 2]], "float32"),
}

if command == "save":
    import paddle

    paddle.enable_static()
    image = paddle.static.data("image", [-1, 3, -1, -1])
    scale_factor = paddle.static.data("scale_factor", [-1, 2])
    features = paddle.nn.functional.relu(paddle.nn.Conv2D(3, 8, 3, stride=4, padding=1)(image))
    corners = paddle.nn.Conv2D(8, 4, 1)(features).flatten(2).transpose([0, 2, 1])
    boxes = corners / paddle.concat([scale_factor, scale_factor], -1).unsqueeze(1)
    scores = paddle.nn.functional.sigmoid(paddle.nn.Conv2D(8, 5, 1)(features)).flatten(2)
    kept, _, counts = paddle._C_ops.multiclass_nms3(boxes, scores, None, 0.3, 100, 10, 0.5, False, 1.0, -1)
    executor = paddle.static.Executor(paddle.CPUPlace())
    executor.run(paddle.static.default_startup_program())
    expected = executor.run(feed=FEED, fetch_list=[boxes, scores])
    paddle.static.save_inference_model(f"{folder}/inference", [image, scale_factor], [kept, counts], executor)
    np.savez(f"{folder}/expected", boxes=expected[0], scores=expected[1])
else:
    import onnxruntime

    session = onnxruntime.InferenceSession(files[0])
    expected = np.load(f"{folder}/expected.npz")
    found = session.run([*expected], FEED)
    errors = [float(np.abs(each - expected[name]).max()) for name, each in zip(expected, found, strict=True)]
    shapes = {each.name: each.shape for each in [*session.get_inputs(), *session.get_outputs()]}
    print(json.dumps({"shapes": shapes, "error": max(errors)}))
