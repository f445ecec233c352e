#pragma once

// The probe defines a few OpenCL functions itself, which puts it between Ossicle and the real
// driver. PROBE_DRIVER makes that driver misbehave:
//
//   newer                        reports another version
//   rejects-binaries             refuses every cached binary
//   dies-after-giving-a-binary   the process is killed within its next write to a file
//   has-an-empty-platform-first  lists a platform without devices before the real ones
//   has-an-accelerator-first     lists an accelerator before each platform's first device
//   has-an-integrated-gpu-first  lists an integrated GPU there, and calls the real device a card
//   old-rusticl                  has the names and the version of Mesa 25.0's software device

namespace driver {

int kernels_created();
void fail_launches(bool fail);

}  // namespace driver
