"""Adds to the client, when it is built, the package natgrad.v1 and perhaps the natgrad program.

The program comes from the installed tree that $NATGRAD_BUNDLE names, and the wheel is then for the
platform $NATGRAD_BUNDLE_PLATFORM, such as manylinux_2_28_x86_64.

protoc's own Python output refuses any runtime older than that protoc. So protoc gives only the
descriptors and the type stubs, and each module is a few lines that load a descriptor.
"""

import os
import shutil
import tempfile
from importlib.resources import files
from pathlib import Path
from typing import Any

from google.protobuf.descriptor_pb2 import FileDescriptorSet
from grpc_tools import protoc
from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface

OWN_LICENCE = "Apache-2.0"
# scripts/bundle writes this into a tree to which it has added libraries.
BUNDLED_LICENCES = "share/doc/natgrad/licenses/expression.txt"
PACKAGE = "natgrad/v1"
MODULE = """\
# Generated from {source}. Do not edit.
from google.protobuf import descriptor_pool as _pool
from google.protobuf.internal import builder as _builder
{imports}
DESCRIPTOR = _pool.Default().AddSerializedFile({descriptor!r})
_builder.BuildMessageAndEnumDescriptors(DESCRIPTOR, globals())
_builder.BuildTopDescriptorsAndMessages(DESCRIPTOR, __name__, globals())
"""


def module_path(proto: str) -> str:
    return proto.removesuffix(".proto") + "_pb2"


def import_line(proto: str) -> str:
    package, module = module_path(proto).rsplit("/", 1)
    return f"from {package.replace('/', '.')} import {module} as _{module}\n"


def generate(protos: Path, output: Path) -> None:
    descriptors = output / "descriptors"
    arguments = [
        "protoc",
        f"--proto_path={protos}",
        f"--proto_path={files('grpc_tools') / '_proto'}",
        f"--descriptor_set_out={descriptors}",
        f"--pyi_out={output}",
        *(f"{PACKAGE}/{path.name}" for path in sorted((protos / PACKAGE).glob("*.proto"))),
    ]
    if protoc.main(arguments) != 0:
        raise RuntimeError(f"protoc could not compile {protos / PACKAGE}")
    (output / PACKAGE / "__init__.py").write_text('"""The messages of the natgrad API."""\n')
    for file in FileDescriptorSet.FromString(descriptors.read_bytes()).file:
        imports = "".join(map(import_line, file.dependency))
        text = MODULE.format(source=file.name, imports=imports, descriptor=file.SerializeToString())
        (output / f"{module_path(file.name)}.py").write_text(text)


def bundle(tree: Path, platform: str, build_data: dict[str, Any]) -> None:
    """Has the wheel install `tree` under the environment's prefix."""
    if not (tree / "bin/natgrad").is_file():
        raise RuntimeError(f"NATGRAD_BUNDLE: {tree} holds no bin/natgrad")
    # `pip install --target` silently drops a top-level lib/, but keeps libexec/.
    for part in tree.iterdir():
        if part.name == "bin":
            build_data["shared_scripts"].update({str(file): file.name for file in part.iterdir()})
        else:
            build_data["shared_data"][str(part)] = part.name
    build_data["tag"] = f"py3-none-{platform}"
    build_data["pure_python"] = False


class StateLicences(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        licences = [OWN_LICENCE]
        tree = os.environ.get("NATGRAD_BUNDLE")
        if tree and (bundled := Path(tree, BUNDLED_LICENCES)).exists():
            licences += bundled.read_text().strip().split(" AND ")
        metadata["license"] = " AND ".join(dict.fromkeys(licences))


class AddGeneratedFiles(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        # An sdist carries its own copy of the protos.
        protos = root / "proto" if (root / "PKG-INFO").exists() else root.parent.parent / "proto"
        self._scratch = tempfile.TemporaryDirectory()
        if self.target_name == "sdist":
            build_data["force_include"][str(protos / PACKAGE)] = f"proto/{PACKAGE}"
            return
        output = Path(self._scratch.name)
        generate(protos, output)
        if version == "editable":
            shutil.rmtree(root / "src" / PACKAGE, ignore_errors=True)
            shutil.copytree(output / PACKAGE, root / "src" / PACKAGE)
        else:
            build_data["force_include"][str(output / PACKAGE)] = PACKAGE
        if tree := os.environ.get("NATGRAD_BUNDLE"):
            bundle(Path(tree).resolve(), os.environ["NATGRAD_BUNDLE_PLATFORM"], build_data)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
