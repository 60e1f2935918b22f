# Patterns for shaping.

MODULES += libpcre2-8
NEEDS += module:libpcre2-8:libpcre2-dev
