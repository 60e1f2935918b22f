# Flame graph pictures.

OWN_LIBS += -lm
