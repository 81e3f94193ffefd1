#include "cli/flags/main.h"

int main(int argc, char** argv) { return natgrad::cli::Main(argc, argv); }
