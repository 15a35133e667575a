"""Render or time a GLSL ES fragment shader on SwiftShader, through WebGL in headless Chromium.

It takes the options of gl_render.py. Chromium has ANGLE built into its program, so only the browser can drive it.
"""

from __future__ import annotations

import argparse
import base64
import ctypes
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from PIL import Image

import gl_render
from subjects import Json

CHROMIUM = "chromium"
FLAGS = (
    "--headless",
    "--remote-debugging-pipe",
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    # A slow frame is not a hang.
    "--disable-gpu-watchdog",
    # The sandbox cannot start as root. The page is blank, and no name resolves.
    "--no-sandbox",
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND",
)
# Chromium reads the DevTools protocol from descriptor 3, and answers on 4.
WITH_PIPES = 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1'
PAGE = """
const gl = new OffscreenCanvas(1, 1).getContext("webgl2", { antialias: false, depth: false });
const renderer = gl.getParameter(gl.getExtension("WEBGL_debug_renderer_info").UNMASKED_RENDERER_WEBGL);
if (!renderer.includes("SwiftShader")) throw new Error(`WebGL is drawn by ${renderer}`);

function firstProgram(vertex, fragments) {
  const logs = [];
  for (const fragment of fragments) {
    const program = gl.createProgram();
    for (const [kind, source] of [[gl.VERTEX_SHADER, vertex], [gl.FRAGMENT_SHADER, fragment]]) {
      const shader = gl.createShader(kind);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
      logs.push(gl.getShaderInfoLog(shader));
    }
    gl.linkProgram(program);
    if (gl.getProgramParameter(program, gl.LINK_STATUS)) return program;
  }
  throw new Error(logs.join(""));
}

function bind({ unit, size, texels, mipmaps, repeats }) {
  gl.activeTexture(gl.TEXTURE0 + unit);
  gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
  const binary = atob(texels);
  const bytes = new Uint8Array(binary.length).map((_, at) => binary.charCodeAt(at));
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, ...size, 0, gl.RGBA, gl.UNSIGNED_BYTE, bytes);
  if (mipmaps) gl.generateMipmap(gl.TEXTURE_2D);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, mipmaps ? gl.LINEAR_MIPMAP_LINEAR : gl.LINEAR);
  for (const axis of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) {
    gl.texParameteri(gl.TEXTURE_2D, axis, repeats ? gl.REPEAT : gl.CLAMP_TO_EDGE);
  }
}

function load({ size, vertex, fragments, values, textures }) {
  [gl.canvas.width, gl.canvas.height] = size;
  gl.viewport(0, 0, ...size);
  const program = firstProgram(vertex, fragments);
  gl.useProgram(program);
  textures.forEach(bind);
  const setters = {
    [gl.FLOAT]: "uniform1fv",
    [gl.FLOAT_VEC2]: "uniform2fv",
    [gl.FLOAT_VEC3]: "uniform3fv",
    [gl.FLOAT_VEC4]: "uniform4fv",
    [gl.INT]: "uniform1iv",
    [gl.SAMPLER_2D]: "uniform1iv",
  };
  for (let index = 0; index < gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS); index++) {
    const { name, type } = gl.getActiveUniform(program, index);
    if (name in values) gl[setters[type]](gl.getUniformLocation(program, name), values[name]);
  }
  draw();
  if (gl.getError() !== gl.NO_ERROR) throw new Error("WebGL reports an error");
}

// WebGL's finish() does not wait for the frame, but reading one pixel does.
function draw() {
  gl.drawArrays(gl.TRIANGLES, 0, 3);
  gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
  if (gl.isContextLost()) throw new Error("the WebGL context is lost");
}

function pixels() {
  const bytes = new Uint8Array(4 * gl.canvas.width * gl.canvas.height);
  gl.readPixels(0, 0, gl.canvas.width, gl.canvas.height, gl.RGBA, gl.UNSIGNED_BYTE, bytes);
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}
"""


class SwiftShader:
    """A blank page, which draws one shader at a time."""

    def __init__(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        self.requests = requests
        self.replies = replies
        self.unread = b""
        target = self.send("Target.createTarget", {"url": "about:blank"})
        self.page = self.send("Target.attachToTarget", target | {"flatten": True})
        self.evaluate(PAGE)
        processes = self.send("SystemInfo.getProcessInfo", {})["processInfo"]
        self.clock = cpu_clock(next(process["id"] for process in processes if process["type"] == "GPU"))

    def send(self, method: str, params: Json, page: Json | None = None) -> Json:
        """Make one call of the DevTools protocol, and return its result."""
        self.requests.write(json.dumps({"id": 0, "method": method, "params": params} | (page or {})).encode() + b"\0")
        self.requests.flush()
        # Events arrive among the replies, and have no id.
        while "id" not in (reply := self.receive()):
            pass
        if "error" in reply:
            raise OSError(f"Chromium refuses {method}: {reply['error']}")
        return dict(reply["result"])

    def receive(self) -> Json:
        while b"\0" not in self.unread:
            chunk = self.replies.read1()  # type: ignore[attr-defined]
            if not chunk:
                raise OSError("Chromium has ended")
            self.unread += chunk
        message, self.unread = self.unread.split(b"\0", 1)
        return dict(json.loads(message))

    def evaluate(self, script: str) -> Any:
        reply = self.send("Runtime.evaluate", {"expression": script}, self.page)
        if "exceptionDetails" in reply:
            raise OSError(reply["result"]["description"])
        return reply["result"].get("value")

    def load(self, args: argparse.Namespace) -> None:
        """Compile what these options of gl_render.py describe, and draw a first frame."""
        textures = []
        for unit, (name, path) in enumerate(args.texture + args.atlas, start=1):
            size, texels = gl_render.upturned_texels(path)
            is_atlas = (name, path) in args.atlas
            textures.append(
                {
                    "unit": unit,
                    "size": size,
                    "texels": base64.b64encode(texels).decode(),
                    "mipmaps": args.filter == "mipmap" and not is_atlas,
                    "repeats": args.wrap == "repeat" and not is_atlas,
                }
            )
        scene = {
            "size": args.size,
            "vertex": gl_render.VERTEX_SHADER,
            "fragments": gl_render.fragment_sources(args.shader.read_text(encoding="utf-8")),
            "values": gl_render.values_of(args),
            "textures": textures,
        }
        self.evaluate(f"load({json.dumps(scene)})")

    def time_frame(self) -> float:
        """Return the milliseconds of CPU time, on all threads, that the process of SwiftShader spends on a frame."""
        start = time.clock_gettime(self.clock)
        self.evaluate("draw()")
        return (time.clock_gettime(self.clock) - start) * 1e3

    def picture(self, size: tuple[int, int]) -> Image.Image:
        image = Image.frombytes("RGBA", size, base64.b64decode(self.evaluate("pixels()")))
        return image.transpose(Image.Transpose.FLIP_TOP_BOTTOM)


def cpu_clock(pid: int) -> int:
    clock = ctypes.c_int()
    if error := ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)):
        raise OSError(error, f"process {pid} has no CPU clock")
    return clock.value


@contextmanager
def swiftshader() -> Iterator[SwiftShader]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        # In Chromium it starts a thread for each core whatever SwiftShader.ini says, so they are all given one core.
        one_core = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
        command = ["sh", "-c", WITH_PIPES, "sh", *one_core, CHROMIUM, *FLAGS, f"--user-data-dir={folder}"]
        # Chromium ends when its pipe closes.
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as browser:
            assert browser.stdin and browser.stdout
            yield SwiftShader(browser.stdin, browser.stdout)


def main() -> None:
    parser = gl_render.argument_parser()
    parser.description = __doc__
    args = parser.parse_args()
    if args.frames or not (args.output or args.bench > 0):
        parser.error("give -o or --bench, and no --frames")
    with swiftshader() as renderer:
        renderer.load(args)
        if args.output:
            renderer.picture(args.size).save(args.output, "PNG")
        if args.bench > 0:
            least = min(renderer.time_frame() for _ in range(args.bench))
            print(json.dumps({"no_readback_cpu_min_ms": round(least, 3)}))


if __name__ == "__main__":
    main()
