"""A Python to profile. It works for SECONDS, while one thread sleeps: workers.py SECONDS [child]"""

import subprocess
import sys
import threading
import time


def crunch(end):
    while time.monotonic() < end:
        sum(range(1000))


def doze():
    time.sleep(1000)


def in_child(end):
    crunch(end)


end = time.monotonic() + float(sys.argv[1])
threading.Thread(target=doze, name="sleepy;one", daemon=True).start()
print("ready", flush=True)
if sys.argv[2:] == ["child"]:
    subprocess.run([sys.executable, __file__, sys.argv[1], "secret;argument 1\nmore"])
elif sys.argv[2:]:
    in_child(end)
else:
    crunch(end)
