"""Kernels that run this very Python, whatever other kernels the user has installed."""

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager


def kernel_manager() -> KernelManager:
    """A manager whose kernel has not started yet."""
    return KernelManager(
        kernel_name="python3", kernel_spec_manager=KernelSpecManager(kernel_dirs=[])
    )
