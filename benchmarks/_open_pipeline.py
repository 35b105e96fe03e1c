"""The usual open pipeline: crop and enhance with retinalysis-fundusprep, grade with ResNet-50.

It runs in an environment of its own. For each path on standard input it prints the processor
seconds taken. The network's weights are random, which costs the same as trained ones.
"""

import sys
import time

import cv2
import torch
from rtnls_fundusprep.preprocessor import FundusPreprocessor
from rtnls_fundusprep.utils import open_image
from torchvision.models import resnet50
from torchvision.transforms.functional import to_tensor

if __name__ == "__main__":
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    prepare = FundusPreprocessor(square_size=512, contrast_enhance=True)
    network = resnet50(num_classes=5).eval()
    for line in sys.stdin:
        started = time.process_time()
        enhanced = prepare(open_image(line.rstrip("\n")))["ce"]
        with torch.inference_mode():
            network(to_tensor(enhanced.astype("uint8"))[None]).argmax()
        print(time.process_time() - started, flush=True)
