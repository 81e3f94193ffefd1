#pragma once

namespace natgrad::cli {

// Runs the command that the arguments name, and returns the exit code.
int Main(int argc, char** argv);

}  // namespace natgrad::cli
