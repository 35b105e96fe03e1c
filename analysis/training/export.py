"""A fitted network as ONNX."""

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper

from analysis.learned.layout import SIDE
from analysis.training.network import Deployed, Network

_WORTH_HALVING = 1024  # values


def to_onnx(network: Network) -> bytes:
    example = torch.zeros((1, SIDE, SIDE, 3), dtype=torch.uint8)
    program = torch.onnx.export(
        Deployed(network).cpu().eval(),
        (example,),
        input_names=["pixels"],
        output_names=["maps", "landmarks", "findings"],
        verbose=False,
    )
    model = program.model_proto
    _forget_provenance(model.graph)
    _store_as_half(model.graph)
    onnx.checker.check_model(model)
    return bytes(model.SerializeToString())


def _forget_provenance(graph: onnx.GraphProto) -> None:
    """The exporter notes stack traces, and with them the paths of the machine that trained."""
    for part in (graph, *graph.node, *graph.value_info, *graph.input, *graph.output):
        del part.metadata_props[:]
        part.doc_string = ""


def _store_as_half(graph: onnx.GraphProto) -> None:
    """Halve the file. onnxruntime turns the weights back to float32 once, as it loads."""
    for tensor in graph.initializer:
        if tensor.data_type == TensorProto.FLOAT and np.prod(tensor.dims) >= _WORTH_HALVING:
            name, half = tensor.name, numpy_helper.to_array(tensor).astype(np.float16)
            tensor.CopyFrom(numpy_helper.from_array(half, f"{name}.half"))
            cast = helper.make_node("Cast", [tensor.name], [name], to=TensorProto.FLOAT)
            graph.node.insert(0, cast)
