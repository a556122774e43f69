# Builds the library for every platform, tests those that a runner can run, and gathers them into one zip.
# A tag such as v0.3.0 also drafts a release; a manual run only leaves the zip as an artifact.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  # The web build's flags are unstable, so they hold only for a fixed compiler.
  RUSTUP_TOOLCHAIN: 1.94.0

jobs:
  linux:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target aarch64-unknown-linux-gnu
      - name: Install cargo-zigbuild
        run: |
          python3 -m venv "$RUNNER_TEMP/zig"
          "$RUNNER_TEMP/zig/bin/pip" install cargo-zigbuild==0.24.1 ziglang==0.17.1
          echo "$RUNNER_TEMP/zig/bin" >> "$GITHUB_PATH"
      - run: cargo xtask package --zig --target linux.x86_64 --target linux.arm64
      - name: Check that glibc 2.17 is enough
        run: |
          for library in target/package/bin/*.so; do
            needed=$(readelf --version-info "$library" | grep -o 'GLIBC_[0-9.]*' | sort -V | tail -n 1)
            echo "$library needs $needed"
            printf '%s\n' "$needed" GLIBC_2.17 | sort -V --check
          done
      - name: Try the x86-64 library in Godot
        env:
          SPLINEWORKS_NO_BUILD: "1"
        run: |
          cp -r target/package/bin addons/splineworks/
          cargo xtask test --engine-only package/
      - uses: actions/upload-artifact@v4
        with: { name: library-linux, path: target/package/bin, if-no-files-found: error }

  desktop:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: windows, runner: windows-2022, targets: --target windows.x86_64 }
          - { name: macos, runner: macos-15, targets: --target macos.x86_64 --target macos.arm64 }
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - if: matrix.name == 'macos'
        run: rustup target add x86_64-apple-darwin
      - run: cargo test --workspace --exclude splineworks --exclude xtask
      - run: cargo xtask package ${{ matrix.targets }}
      - if: matrix.name == 'macos'
        run: codesign --force --sign - target/package/bin/*.dylib
      # The runners have no graphics card, so the rendered suites are left out.
      - name: Run the suites on the library that ships
        env:
          SPLINEWORKS_NO_BUILD: "1"
        run: |
          cp -r target/package/bin addons/splineworks/
          if [ "$RUNNER_OS" = macOS ]; then
            # Outside the zip, the manifest asks for this processor's own library.
            cp target/package/bin/*.dylib addons/splineworks/bin/libsplineworks.macos.arm64.dylib
          fi
          for suites in nodes/ promises/ manual/ editor/; do
            cargo xtask test --engine-only "$suites"
          done
      - uses: actions/upload-artifact@v4
        with: { name: "library-${{ matrix.name }}", path: target/package/bin, if-no-files-found: error }

  ios:
    runs-on: macos-15
    env:
      IPHONEOS_DEPLOYMENT_TARGET: "12.0"
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target aarch64-apple-ios
      - run: cargo xtask package --target ios.arm64
      - uses: actions/upload-artifact@v4
        with: { name: library-ios, path: target/package/bin, if-no-files-found: error }

  android:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: >-
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
          --target aarch64-linux-android,x86_64-linux-android
      - name: Build with the runner's NDK
        run: |
          tools=$ANDROID_NDK_HOME/toolchains/llvm/prebuilt/linux-x86_64/bin
          export CARGO_TARGET_AARCH64_LINUX_ANDROID_LINKER=$tools/aarch64-linux-android21-clang
          export CARGO_TARGET_X86_64_LINUX_ANDROID_LINKER=$tools/x86_64-linux-android21-clang
          cargo xtask package --target android.arm64 --target android.x86_64
      - uses: actions/upload-artifact@v4
        with: { name: library-android, path: target/package/bin, if-no-files-found: error }

  web:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        variant: [threads, nothreads]
    # godot-rust calls its web support experimental, so the zip does not wait on it.
    continue-on-error: true
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: >-
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
          --target wasm32-unknown-emscripten --component rust-src
      - uses: mymindstorm/setup-emsdk@v14
        # Of the series that Godot 4.6's templates are built with.
        with: { version: 4.0.9 }
      - run: cargo xtask package --target web.${{ matrix.variant }}.wasm32
      - uses: actions/upload-artifact@v4
        with: { name: "library-web-${{ matrix.variant }}", path: target/package/bin, if-no-files-found: error }

  zip:
    needs: [linux, desktop, ios, android, web]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: actions/download-artifact@v4
        with: { pattern: library-*, path: "${{ runner.temp }}/libraries" }
      - run: cargo xtask package --gather "$RUNNER_TEMP/libraries"
      - uses: actions/upload-artifact@v4
        with: { name: splineworks, path: target/package/*.zip, if-no-files-found: error }
      - name: Draft the release
        if: github.ref_type == 'tag'
        env:
          GH_TOKEN: ${{ github.token }}
        # The file is missing, and this fails, if the tag is not the addon's version.
        run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes "target/package/splineworks-${GITHUB_REF_NAME#v}.zip"
