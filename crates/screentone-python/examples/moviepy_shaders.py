"""A MoviePy effect and a MoviePy transition, each from any shader.

python moviepy_shaders.py first.mp4 second.mp4 out.mp4
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from moviepy import CompositeAudioClip, Effect, VideoClip, VideoFileClip, afx
from numpy.typing import NDArray

import screentone


@dataclass
class Filter(Effect):
    """Puts each frame of a clip through a shader."""

    shader: screentone.Shader
    values: dict[str, Any] = field(default_factory=dict)

    def apply(self, clip: VideoClip) -> VideoClip:
        # A stream lets a shader with feedback, such as a trail, build on the frames before.
        stream = self.shader.stream()

        def draw(frame_at: Callable[[float], NDArray[Any]], time: float) -> NDArray[Any]:
            # MoviePy's frames run from 0 to 255, but some of its effects leave them in a wider type.
            frame = frame_at(time).astype("uint8", copy=False)
            return stream.render(time=time, values=self.values, inputs=[frame])[..., :3]

        return clip.transform(draw)


def join(first: VideoClip, second: VideoClip, shader: screentone.Shader, seconds: float = 1.0) -> VideoClip:
    """One clip and then the other, with a transition where they overlap."""
    start = first.duration - seconds

    def draw(time: float) -> Any:
        if time < start:
            return first.get_frame(time)
        if time >= first.duration:
            return second.get_frame(time - start)
        pair = [first.get_frame(time).astype("uint8"), second.get_frame(time - start).astype("uint8")]
        return shader.render(time=time, values={"progress": min((time - start) / seconds, 1)}, inputs=pair)[..., :3]

    joined = VideoClip(draw, duration=start + second.duration).with_fps(first.fps)
    if not (first.audio and second.audio):
        return joined
    leaving = first.audio.with_effects([afx.AudioFadeOut(seconds)])
    coming = second.audio.with_effects([afx.AudioFadeIn(seconds)]).with_start(start)
    return joined.with_audio(CompositeAudioClip([leaving, coming]))


def main(first: str, second: str, out: str) -> None:
    television = Filter(screentone.Shader.open("crt"), {"curve": 0.5})
    leaving = VideoFileClip(first).with_effects([television])
    coming = VideoFileClip(second, target_resolution=leaving.size)
    join(leaving, coming, screentone.Shader.open("cube")).write_videofile(out, logger=None)


if __name__ == "__main__":
    main(*sys.argv[1:])
