# Flame graph pictures: the libraries behind their data block, and the viewer that they embed.

MODULES += libdeflate
NEEDS += module:libdeflate:libdeflate-dev
OWN_LIBS += -lm $(if $(filter FreeBSD,$(SYSTEM)),,-lresolv)

# For --open.
OWN_CPPFLAGS += -DDESKTOP_OPENER='"$(if $(filter Darwin,$(SYSTEM)),open,xdg-open)"'
