import errno
import io
import random

import pytest
import xxhash

from bridge.transfer import blocks


@pytest.mark.parametrize("size", [0, 1, 4095, 4096, 4097, 8 << 20, (8 << 20) + 5000])
def test_a_copy_is_exact_at_any_size(tmp_path, size):
    data = random.Random(size).randbytes(size)
    (tmp_path / "a").write_bytes(data)
    with (tmp_path / "a").open("rb", buffering=0) as source, (tmp_path / "b").open("xb", buffering=0) as copy:
        checksum = blocks.checksum_of(source, lambda block: blocks.write_block(copy, block))
    assert (tmp_path / "b").read_bytes() == data
    assert blocks.checksum_on_disk(tmp_path / "b") == checksum == xxhash.xxh3_128_intdigest(data)


def test_a_disk_that_needs_the_cache_and_takes_little_at_a_time_gets_everything(monkeypatch):
    class Share(io.BytesIO):
        def write(self, block):
            if self.bypassed:
                raise OSError(errno.EINVAL, "Invalid argument")
            return super().write(block[:1000])

    monkeypatch.setattr(blocks, "_bypass_cache", lambda file, bypass: setattr(file, "bypassed", bypass))
    data, share = random.Random(0).randbytes(10_000), Share()
    blocks.write_block(share, memoryview(data))
    assert share.getvalue() == data
