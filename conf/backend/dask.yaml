# A dask cluster: the scheduler at backend.address, or one started on this machine.
name: dask
address: null
