"""normalize_input.py MODEL OUT: make an image model take RGB pixels from 0 to 255, in NCHW order."""

import sys

import pirls

MEAN = [[[0.485]], [[0.456]], [[0.406]]]  # of shape 3x1x1, so one for each channel
DEVIATION = [[[0.229]], [[0.224]], [[0.225]]]

program = pirls.load(sys.argv[1])
image = next(iter(program.inputs.values()))
scaled = program.insert("divide", [image, 255], after=image.op)
centered = program.insert("subtract", [scaled.results[0], MEAN], after=scaled)
normalized = program.insert("divide", [centered.results[0], DEVIATION], after=centered)
image.replace_all_uses(normalized.results[0], keep=[scaled])
pirls.save(program, sys.argv[2])
