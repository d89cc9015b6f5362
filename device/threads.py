"""The environment that keeps each library to one thread. It must be set before NumPy loads."""

# Their threads would not survive a fork, and replay relies on sums in one order.
ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1")
