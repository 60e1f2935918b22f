# The libraries behind JSON and pprof, and the programs that test what we export.

MODULES += yajl
NEEDS += module:yajl:libyajl-dev
