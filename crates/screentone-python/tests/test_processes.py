import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import screentone

# Drawing this at its default size takes many minutes.
SLOW = "void mainImage(out vec4 c, vec2 p) { c = p.xyxy; for (int i = 0; i < 900000; i++) c = sin(c + iTime); }"
on_unix = pytest.mark.skipif(os.name != "posix", reason="it needs fork and signals")


def run(script):
    """Runs a script in a new interpreter, where a hang can be ended."""
    start = f"import os, signal, sys, threading, numpy as np, screentone\nSLOW = {SLOW!r}\n"
    subprocess.run([sys.executable, "-W", "ignore::DeprecationWarning", "-c", start + script], check=True, timeout=300)


def test_threads_share_a_shader(copy):
    def work(level):
        own = screentone.Shader(f"void mainImage(out vec4 c, vec2 p) {{ c = vec4({level}. / 255.); }}")
        frame = copy.render(inputs=[own.render((300 + level, 300))])
        return frame.shape[1], np.unique(frame[..., 0]).tolist()

    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(work, range(48))) == [(300 + level, [level]) for level in range(48)]


def test_python_runs_while_a_picture_is_drawn():
    shader = screentone.Shader(SLOW)
    codes = []

    def draw():
        with pytest.raises(screentone.Error) as raised:
            shader.render(timeout=2)
        codes.append(raised.value.code)

    thread = threading.Thread(target=draw)
    thread.start()
    turns = 0
    while thread.is_alive():
        time.sleep(0.001)
        turns += 1
    # With the GIL held, this thread would have had only the few turns between the other's statements.
    assert codes == ["TIMEOUT"] and turns > 50


@on_unix
@pytest.mark.parametrize("call", ["render()", "save('out/slow.png')", "frames(duration=1)[0]", "stream().render()"])
def test_ctrl_c_stops_a_render_and_leaves_no_file(call):
    run(f"""
signal.signal(signal.SIGINT, signal.default_int_handler)
shader = screentone.Shader(SLOW)
threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    shader.{call}
    sys.exit("it was not interrupted")
except KeyboardInterrupt:
    assert shader.render((1, 1)).shape == (1, 1, 4)
""")
    assert not [path for path in Path().rglob("*") if path.is_file()]


@on_unix
def test_a_forked_copy_draws_while_its_parents_threads_do(clip):
    run("""
shader = screentone.Shader.open("crt")
photo = np.random.default_rng(0).integers(0, 256, (400, 600, 3), dtype=np.uint8)
expected = shader.render(inputs=[photo])
shader.render(inputs=[photo], threads=2)
frames = list(shader.frames(inputs=["clip.mp4"]))
film = shader.frames(inputs=["clip.mp4"])
next(film)

def keep_busy():
    while True:
        screentone.Shader(SLOW).save("busy.png", (1, 1), max_steps=10**6)
threading.Thread(target=keep_busy, daemon=True).start()

for turn in range(1, 6):
    if (child := os.fork()) == 0:
        signal.alarm(100)
        assert (shader.render(inputs=[photo]) == expected).all()
        assert (shader.render(inputs=[photo], threads=2) == expected).all()
        assert (next(film) == frames[turn]).all()
        screentone.Shader(shader.source).save(f"{turn}.png", inputs=[photo])
        del film
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0
    assert (next(film) == frames[turn]).all()
assert (np.array(list(film)) == frames[6:]).all()
""")


def test_the_interpreter_exits_while_a_daemon_thread_draws():
    run("""
shader = screentone.Shader.open("woven")
has_drawn = threading.Event()
def keep_busy():
    while True:
        shader.render((300, 300))
        has_drawn.set()
threading.Thread(target=keep_busy, daemon=True).start()
has_drawn.wait()
""")


@on_unix
def test_a_program_that_reaps_its_own_children_still_compiles(copy, photo):
    previous = signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    try:
        assert_array_equal(screentone.Shader(copy.source).render(inputs=[photo], alpha=True), photo)
    finally:
        signal.signal(signal.SIGCHLD, previous)
