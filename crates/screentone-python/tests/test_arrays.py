import weakref

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import screentone

FULL = {"uint8": 255, "uint16": 65535, "float32": 1}
VIEWS = {
    "whole": lambda array: array,
    "flipped": lambda array: array[::-1, ::-1],
    "cropped": lambda array: array[3:20, 5:40],
    "skipping": lambda array: array[::2, ::3],
    "transposed": lambda array: array.transpose(1, 0, 2),
    "reversed channels": lambda array: array[..., ::-1],
    "fortran": np.asfortranarray,
    "broadcast": lambda array: np.broadcast_to(array[:1], array.shape),
    "one pixel": lambda array: array[:1, :1],
    "swapped bytes": lambda array: array.astype(array.dtype.newbyteorder()),
    "unaligned": lambda array: np.frombuffer(b"." + array.tobytes(), array.dtype, offset=1).reshape(array.shape),
}


@pytest.mark.parametrize("dtype", FULL)
@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("channels", [3, 4])
def test_an_array_of_any_strides_passes_through(copy, dtype, view, channels):
    levels = np.random.default_rng(2).random((37, 53, channels)) * FULL[dtype]
    array = VIEWS[view](levels.astype(dtype))
    frame = copy.render(inputs=[array], dtype=dtype, alpha=True)
    assert frame.dtype == dtype and frame.flags.c_contiguous and frame.flags.writeable
    assert_array_equal(frame[..., :channels], array)
    assert (frame[..., channels:] == FULL[dtype]).all()


def test_grey_fills_red_green_and_blue(copy, photo):
    assert_array_equal(copy.render(inputs=[photo[..., 0]])[..., :3], photo[..., [0, 0, 0]])
    assert_array_equal(copy.render(inputs=[photo[..., :2]], alpha=True), photo[..., [0, 0, 0, 1]])
    assert_array_equal(copy.render(inputs=[photo[..., 0] > 99])[..., 0], (photo[..., 0] > 99) * 255)


def test_floats_are_not_clamped(copy):
    assert copy.render(inputs=[np.array([[[-2.0, 0.25, 70.0]]])], dtype=np.float32).tolist() == [[[-2, 0.25, 70, 1]]]


def test_the_top_row_is_first():
    shader = screentone.Shader("void mainImage(out vec4 colour, vec2 at) { colour = vec4(at, 0, 1); }")
    assert shader.render(size=(3, 2), dtype="float32")[0, 2, :2].tolist() == [2.5, 1.5]


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA", "CMYK", "YCbCr"])
def test_pillow_images_are_taken(copy, photo, mode):
    image = Image.fromarray(photo).convert(mode)
    assert_array_equal(copy.render(inputs=[image], alpha=True), np.asarray(image.convert("RGBA")))


def test_a_pillow_image_keeps_its_16_bits(copy):
    levels = np.arange(0, 60000, 5000, dtype=np.uint16).reshape(3, 4)
    assert_array_equal(copy.render(inputs=[Image.fromarray(levels)], dtype="uint16")[..., 1], levels)


def test_one_picture_needs_no_list(copy, photo):
    for source in (photo, Image.fromarray(photo)):
        assert_array_equal(copy.render(inputs=source, alpha=True), photo)


def test_a_changed_array_is_seen_and_earlier_frames_stay(copy, photo):
    before = photo.copy()
    kept = screentone.Media(photo)
    first = copy.render(inputs=[photo], alpha=True)
    photo += 1
    assert_array_equal(copy.render(inputs=[photo], alpha=True), photo)
    assert_array_equal(first, before)
    assert_array_equal(copy.render(inputs=[kept], alpha=True), before)


def test_a_shader_keeps_no_array_after_a_call(copy, photo):
    for drawer in (copy, copy.stream()):
        array = photo.copy()
        watched = weakref.ref(array)
        drawer.render(inputs=[array])
        del array
        assert watched() is None


def test_a_film_has_the_array_as_it_was(copy, photo):
    before = photo.copy()
    frames = copy.frames(inputs=[photo], duration=0.1, alpha=True)
    photo += 1
    assert_array_equal(next(iter(frames)), before)


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32"])
def test_a_freed_frame_leaves_nothing_in_the_next_and_a_view_keeps_its_own(dtype):
    shader = screentone.Shader("void mainImage(out vec4 c, vec2 at) { if (iTime > .5) discard; c = vec4(1); }")
    row = shader.render((8, 8), dtype=dtype)[3]
    white = row.copy()
    shader.render((8, 8), dtype=dtype)
    assert not shader.render((8, 8), time=1, dtype=dtype)[..., :3].any()
    assert white.all() and (row == white).all() and row.flags.writeable


def test_a_filter_gives_the_commands_bytes_frame_after_frame(command):
    shader = screentone.Shader.open("bloom")
    for seed in range(3):
        photo = np.random.default_rng(seed).integers(0, 256, (300, 500, 3), dtype=np.uint8)
        Image.fromarray(photo).save("photo.png")
        expected = command("render", "bloom", "-i", "photo.png", "--time", "1.5", "--format", "rgba", "-o", "-")
        assert shader.render(time=1.5, inputs=[photo]).tobytes() == expected


def test_media_chooses_its_sampling():
    shader = screentone.Shader("void mainImage(out vec4 colour, vec2 at) { colour = texture(iChannel0, vec2(1.4)); }")
    pair = np.array([[0, 200]], dtype=np.uint8)
    levels = [
        shader.render(textures={"iChannel0": screentone.Media(pair, "nearest", wrap)}, size=(1, 1))[0, 0, 0]
        for wrap in ("repeat", "clamp")
    ]
    assert levels == [0, 200]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (np.zeros((4, 4, 5), np.uint8), "1 to 4 channels"),
        (np.zeros(4, np.uint8), r"shape \(4,\)"),
        (np.zeros((0, 4, 3), np.uint8), "is empty"),
        (np.zeros((4, 4), np.int64), "not int64"),
        (np.broadcast_to(np.uint8(0), (20000, 20000)), "larger than the limit"),
        (None, "not a NoneType"),
        ([[1], [1, 2]], "is no array"),
        ("missing.png", "missing.png"),
    ],
)
def test_a_bad_input_is_named(copy, source, cause):
    with pytest.raises(screentone.Error, match=cause):
        copy.render(inputs=[source])
