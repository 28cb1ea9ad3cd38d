name: Wheels and binaries

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Build the command and run the main job
        run: |
          rustup update stable
          cargo run --release --locked --package nearfar-cli -- evaluate examples/digits.csv
          mkdir bin
          cp LICENSE NOTICE bin/
          cp target/release/nearfar${{ runner.os == 'Windows' && '.exe' || '' }} bin/
      - uses: PyO3/maturin-action@v1
        with:
          args: --release --out dist
          manylinux: "2_28"
      - name: Install the wheel and run the main job
        run: |
          pip install dist/*.whl
          nearfar evaluate examples/digits.csv
      - uses: actions/upload-artifact@v4
        with:
          name: nearfar-${{ matrix.os }}
          path: |
            bin
            dist
