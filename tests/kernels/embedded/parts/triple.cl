#pragma once

int triple(int v) { return 3 * v; }
