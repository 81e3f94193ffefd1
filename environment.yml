# Everything that building natgrad needs, from conda-forge. See docs/internals/building.md.
# A new major version of a library may change what the code relies on, so each is bounded.
# When you raise a bound, review the library's entries in scripts/bundle/embedded.toml.
# scripts/with-conda reads the dependencies line by line, so each has a line without a comment.
name: natgrad
channels:
  - conda-forge
dependencies:
  # The oldest glibc that the built program runs on.
  - sysroot_linux-64=2.28
  - gcc=14
  - gxx=14
  - binutils
  - ccache
  - cmake>=3.25,<5
  - ninja
  - pkgconf

  # From 2.5 on, CLI11 reflows the examples in the help.
  - cli11>=2.3,<2.5
  - coin-or-clp=1.17
  - eigen=3.4
  - libboost-devel>=1.85,<1.92
  - libgrpc=1.83
  - libpq=18
  # ICU would make the wheel half as large again. This build does without it, and unlike the later
  # ones that do, it can be installed beside libpq.
  - libsqlite=3.53.4=*_102
  - muparser=2.3
  - nlopt=2.11
  # OpenBLAS 0.3.34 makes cma-es 2% slower at 1,000 dimensions (bench/gaussian_cpu.py).
  - openblas=0.3.33=*pthreads*
  - openssl=3
  - prometheus-cpp=1
  - qhull=2020.2
  - rapidjson
  - re2
  - spdlog=1
  - tomlplusplus=3
  - zlib=1

  # npm, for the two files that conda-forge lacks (cmake/npm.cmake).
  - nodejs
  # For scripts/quickstart.
  - ngspice-exe
  # For scripts/package.
  - patchelf>=0.18
  - pip
  - python=3.12
