#pragma once

namespace laminography {

/// From the command line to the written files.
void program(int argc, char** argv);

}  // namespace laminography
