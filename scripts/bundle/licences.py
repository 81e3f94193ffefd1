"""The licences that have been reviewed for the bundle, as conda-forge and npm spell them.

Read a licence before you add it. Plain GPL can never be here, since it would cover natgrad too.
"""

# These ask at most that their text goes with the binary.
PERMISSIVE = {
    "Apache-2.0",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "BSD-3-Clause-Attribution",
    "BSL-1.0",
    "bzip2-1.0.6",
    "MIT",
    "OLDAP-2.8",
    "PostgreSQL",
    "Zlib",
}

# SQLite is in the public domain, and has no text to pass on.
PUBLIC_DOMAIN = {"blessing"}

GCC_RUNTIME = "GPL-3.0-only WITH GCC-exception-3.1"
LGPL = "LGPL-2.1-or-later"

# These also ask that we say where the library's source is, and reach no further than the library.
# The LGPL lets users replace the library, which they can, since it stays a file of its own.
WITH_SOURCE = {"EPL-2.0", GCC_RUNTIME, LGPL, "LicenseRef-Qhull", "MPL-2.0"}

REVIEWED = PERMISSIVE | PUBLIC_DOMAIN | WITH_SOURCE

# Packages under these licences only refer to the GNU texts, so we take each text from another
# package of the environment: (that package, its file). GCC's libquadmath is under the LGPL.
_GPL_TEXT = ("ld_impl_linux-64", "COPYING3")
_LGPL_TEXT = ("keyutils", "LICENCE.LGPL")
GNU_TEXTS = {GCC_RUNTIME: [_GPL_TEXT, _LGPL_TEXT], LGPL: [_LGPL_TEXT]}
