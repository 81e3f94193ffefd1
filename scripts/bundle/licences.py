"""The licences that have been reviewed for the bundle, by their SPDX identifiers.

Read a licence before you add it. Plain GPL can never be here, since it would cover natgrad too.
"""

# These licences ask at most that their text goes with the binary, or for an acknowledgement, which
# notices.py writes.
PERMISSIVE = {
    "Apache-2.0",
    "BSD-2-Clause",
    "BSD-2-Clause-Views",
    "BSD-3-Clause",
    "BSD-3-Clause-Attribution",
    "BSL-1.0",
    "bzip2-1.0.6",
    "ISC",
    "LicenseRef-Lucent",
    "LicenseRef-Michigan",
    "MIT",
    "OLDAP-2.8",
    "PostgreSQL",
    "RSA-MD",
    "Zlib",
}

# SQLite is in the public domain, and has no text to pass on.
PUBLIC_DOMAIN = {"blessing"}

GCC_RUNTIME = "GPL-3.0-only WITH GCC-exception-3.1"
LGPL = "LGPL-2.1-or-later"

# These licences also ask that we say where the library's source is. None extends to natgrad's code.
# The LGPL also requires that users can replace the library, so each stays a shared library.
WITH_SOURCE = {"EPL-2.0", GCC_RUNTIME, LGPL, "LicenseRef-Qhull", "MPL-2.0"}

REVIEWED = PERMISSIVE | PUBLIC_DOMAIN | WITH_SOURCE

# Packages under these licences only refer to the GNU texts, so we take each text from another
# package of the environment: (that package, its file). GCC's libquadmath is under the LGPL.
_GPL_TEXT = ("ld_impl_linux-64", "COPYING3")
_LGPL_TEXT = ("keyutils", "LICENCE.LGPL")
GNU_TEXTS = {GCC_RUNTIME: [_GPL_TEXT, _LGPL_TEXT], LGPL: [_LGPL_TEXT]}
