"""Tensors hold real values on the CPU, and a mark on their storage names their GPU."""

import inspect
from collections import Counter
from pathlib import Path

import torch
from torch.overrides import TorchFunctionMode

ASK_FOR_SHAPES = {"size", "dim", "numel", "__len__", "_shape_as_tensor"}
MOVES = {"to", "cuda", "cpu", "type_as"}
# The host needs these calls' values, or the size of their result.
WAITS = {"item", "tolist", "numpy", "nonzero", "masked_select", "unique", "equal", "ctc_loss"}
WAITS |= {"new_tensor"}  # as any copy from the host that is not marked non_blocking
WAITS |= {"__bool__", "__int__", "__float__", "__index__", "__format__", "__contains__"}
INDEXING = {"__getitem__", "__setitem__"}
TAKE_ANY_DEVICES = {"view_as", "expand_as", "_has_compatible_shallow_copy_type", "__set__"}
TAKE_NO_CPU_SCALARS = {"cat", "stack", "_fused_adamw_"}
# CUDA's autocast computes these in fp32, and the CPU's does not.
AUTOCAST_TO_FP32 = {"layer_norm", "softmax", "log_softmax", "logsumexp", "exp", "sum"}
PRODUCTS = {"linear", "matmul", "bmm"}  # in fp16, a GPU adds them up in fp32, and a CPU is slow
NOT_THE_CALLER = str(Path(torch.__file__).parent), str(Path(__file__).parent)


def tensors_in(values):
    found = []
    for each in values:
        if isinstance(each, torch.Tensor):
            found.append(each)
        elif isinstance(each, (list, tuple)):
            found += tensors_in(each)
    return found


def gpu_of(tensor):
    """Its number, or None on the host."""
    return getattr(tensor.untyped_storage(), "gpu", None)


def placed(result, gpu):
    if gpu is not None:
        for tensor in tensors_in([result]):
            tensor.untyped_storage().gpu = gpu
    return result


def first_gpu(tensors):
    for tensor in tensors:
        if (gpu := gpu_of(tensor)) is not None:
            return gpu
    return None


def writes_in_place(name):
    is_operator = name in ("__iadd__", "__isub__", "__imul__", "__idiv__", "__ior__", "__iand__")
    is_method = name.endswith("_") and not name.endswith("__")
    return is_operator or is_method or name == "__setitem__"


def refuse_mixed_devices(name, given, gpu):
    """CUDA takes from the host only indices, and single numbers that it does not write to."""
    for position, tensor in enumerate(given):
        if gpu_of(tensor) == gpu or not tensor.numel():
            continue
        is_index = name in INDEXING and position > 0
        is_written = position == 0 and writes_in_place(name)
        is_number = tensor.ndim == 0 and not is_written and name not in TAKE_NO_CPU_SCALARS
        if gpu_of(tensor) is not None or not (is_index or is_number):
            raise RuntimeError(f"Expected all tensors to be on the same device, in {name}")


def index_waits(index):
    """The host counts a mask's true values, and copies its own indices to the device."""
    for part in index if isinstance(index, tuple) else [index]:
        if isinstance(part, list):
            return True
        if isinstance(part, torch.Tensor):
            is_number = part.ndim == 0  # which torch reads, to select a view
            if part.dtype == torch.bool or is_number != (gpu_of(part) is None):
                return True
    return False


def caller():
    frame = inspect.currentframe()
    while frame.f_code.co_filename.startswith(NOT_THE_CALLER):
        frame = frame.f_back
    return f"{frame.f_code.co_filename.rpartition('/')[2]}:{frame.f_lineno}"


class Cuda(TorchFunctionMode):
    """Raises where CUDA would, and counts by the line of code that asked."""

    def __init__(self):
        super().__init__()
        self.current = 0
        self.waits = Counter()  # of the host, for the device
        self.calls = Counter()  # that give the device work, so not those that only make a view

    def number_of(self, device):
        if isinstance(device, int):
            return device
        device = torch.device(device)
        if device.type != "cuda":
            return None
        return self.current if device.index is None else device.index

    def __torch_function__(self, function, _types, arguments=(), options=None):
        name, options = getattr(function, "__name__", ""), dict(options or {})
        if name in ASK_FOR_SHAPES:
            return function(*arguments, **options)
        if name == "__get__":
            return self.attribute(function, arguments[0])
        if name in MOVES:
            return self.move(name, *arguments, **options)
        if name == "copy_":
            target, source = map(gpu_of, arguments[:2])
            self.count_copy(source, target, options.get("non_blocking"))
            return function(*arguments, **options)
        if options.get("device") is not None and name != "_parse_to":
            return self.create(name, function, arguments, options)

        given = tensors_in([*arguments, *options.values()])
        gpu = first_gpu(given)
        if gpu is None or name in TAKE_ANY_DEVICES:
            return function(*arguments, **options)
        if name == "__array__" or (name == "numpy" and not options.get("force")):
            raise TypeError(f"can't convert cuda:{gpu} device type tensor to numpy.")
        refuse_mixed_devices(name, given, gpu)
        waits = name in WAITS or (name in INDEXING and index_waits(arguments[1]))
        if waits:
            self.waits[caller()] += 1
        result = self.compute(name, function, arguments, options)
        is_new = any(gpu_of(tensor) is None for tensor in tensors_in([result]))
        if is_new or waits or writes_in_place(name):
            self.calls[caller()] += 1
        return placed(result, gpu)

    def attribute(self, getter, tensor):
        name, gpu = getattr(getter.__self__, "__name__", ""), gpu_of(tensor)
        if gpu is not None and name == "device":
            return torch.device("cuda", gpu)
        if gpu is not None and name in ("is_cuda", "is_cpu"):
            return name == "is_cuda"
        return placed(getter(tensor), gpu)  # such as its gradient

    def move(self, name, tensor, *arguments, **options):
        source, dtype = gpu_of(tensor), tensor.dtype
        target = {"cuda": self.current, "cpu": None}.get(name, source)
        is_waited_for = not options.pop("non_blocking", False)
        for each in (*arguments, options.pop("device", None), options.pop("dtype", None)):
            if isinstance(each, torch.Tensor):
                target, dtype = gpu_of(each), each.dtype
            elif isinstance(each, torch.dtype):
                dtype = each
            elif type(each) in (int, str, torch.device):
                target = self.number_of(each)
        is_copied = options.pop("copy", False) or target != source
        result = tensor.to(dtype, copy=is_copied, **options)
        if result is not tensor:
            self.count_copy(source, target, not is_waited_for)
        return placed(result, target)

    def count_copy(self, source, target, non_blocking):
        if source is None and target is None:
            return
        self.calls[caller()] += 1
        if None in (source, target) and not non_blocking:
            self.waits[caller()] += 1

    def create(self, name, function, arguments, options):
        if name in ("tensor", "as_tensor"):
            device = options.pop("device")
            return self.move("to", function(*arguments, **options), device)
        gpu = self.number_of(options["device"])
        if gpu is not None:
            options["device"] = "cpu"
            self.calls[caller()] += 1
        return placed(function(*arguments, **options), gpu)

    def compute(self, name, function, arguments, options):
        if name in PRODUCTS and all(each.dtype == torch.half for each in tensors_in(arguments)):
            widened = [each if each is None else each.float() for each in arguments]
            return function(*widened, **options).half()
        is_mixed = name in AUTOCAST_TO_FP32 and torch.is_autocast_enabled("cpu")
        if is_mixed and arguments[0].is_floating_point():
            arguments = (arguments[0].float(), *arguments[1:])
        return function(*arguments, **options)
