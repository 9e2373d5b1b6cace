"""Makes checkpoint copies atomic.

fairseq copies each checkpoint over the last and the best in place, so a kill could damage those.
"""

from fairseq import checkpoint_utils
from fairseq.file_io import PathManager


class _AtomicCopies(PathManager):
    """Copies to a temporary name, and then renames."""

    @staticmethod
    def copy(src_path: str, dst_path: str, overwrite: bool = False) -> bool:
        if not PathManager.supports_rename(dst_path):
            return PathManager.copy(src_path, dst_path, overwrite)
        if copied := PathManager.copy(src_path, f"{dst_path}.tmp", overwrite=True):
            PathManager.rename(f"{dst_path}.tmp", dst_path)
        return copied


def copy_checkpoints_atomically() -> None:
    """Make fairseq replace its last and best checkpoints in one step."""
    checkpoint_utils.PathManager = _AtomicCopies
