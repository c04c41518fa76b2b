import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from skmanifoldcheck._parallel import serial_blas


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_the_last_holder_lifts_the_limit_even_on_an_error():
    @serial_blas
    def fail():
        raise KeyError

    with threadpool_limits(2, "blas"):
        before = blas_threads()
        with serial_blas:
            with pytest.raises(KeyError):
                fail()
            assert blas_threads() <= {1}
        assert blas_threads() == before
