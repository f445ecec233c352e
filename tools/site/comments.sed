# Prepares a header for Doxygen.

# A plain comment after `#pragma once` describes the header.
3s@^// @/// \\file\n/// @

# One between declarations describes those that follow.
/NOLINT/!s@^( {0,2})//( |$)@\1///\2@

# An example is indented by two spaces, where Doxygen wants four.
s@^( *///)   @\1     @

# A header's name is no tag of HTML.
/^ *\/\/\//s@ (<[a-z_/.]+>)@ `\1`@g

# Doxygen warns of specialisations whose templates it has not seen.
/ std::ranges::enable_/s@.*@;@
