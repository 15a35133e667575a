//! Validates a scene's camera, so that its view and projection matrices can be inverted.

use glam::DVec3;

use crate::error::{Code, Result, ValidationError};
use crate::field::Field;
use crate::precision::{EXTENT, Precision};

const MIN_DISTANCE: f64 = 1e-4;
const MIN_UP_LENGTH: f64 = 1e-6;
/// The least sine of the angle between the view direction and `up`.
const MIN_SINE: f64 = 1e-6;

/// A perspective camera.
#[derive(Clone, Copy, Debug)]
pub struct Camera {
    /// Where it is.
    pub eye: DVec3,
    /// The point at the centre of its picture.
    pub target: DVec3,
    /// A direction that points up in its picture.
    pub up: DVec3,
    /// The angle from the bottom of its picture to the top.
    pub fov_y_degrees: f64,
    /// The least distance along its view at which anything is seen.
    pub near: f64,
    /// The greatest such distance.
    pub far: f64,
}

/// Reads the camera. The format gives every error here the code `CAMERA`, even one in the JSON's shape.
pub fn read(camera: &Field) -> Result<Camera> {
    rules(camera).map_err(|error| ValidationError { code: Code::Camera, ..error })
}

fn rules(camera: &Field) -> Result<Camera> {
    camera.keys(&["eye", "target", "up", "fovYDegrees", "near", "far"])?;
    let require = |holds: bool, key: &str, predicate: &str| {
        if holds { Ok(()) } else { Err(camera.get(key).error(Code::Camera, predicate)) }
    };
    let vector = |key, range| camera.get(key).vector(Code::Camera, range).map(DVec3::from_array);
    let eye = vector("eye", &EXTENT)?;
    let target = vector("target", &EXTENT)?;
    require(eye.distance(target) >= MIN_DISTANCE, "target", "must be at least 0.0001 from `eye`")?;
    let up = vector("up", &(f64::MIN..=f64::MAX))?;
    require(up.length() >= MIN_UP_LENGTH, "up", "must be at least 0.000001 long")?;
    require(Precision::Single.vector(up).is_finite(), "up", "is too long for 32-bit floats")?;
    require(sine(target - eye, up) >= MIN_SINE, "up", "must not lie along the view from `eye` to `target`")?;
    let fov_y_degrees = camera.get("fovYDegrees").within(Code::Camera, &(10.0..=100.0))?;
    let plane = |key| camera.get(key).within(Code::Camera, &(1e-4..=10_000.0));
    let near = plane("near")?;
    let far = plane("far")?;
    require(near < far, "far", "must be beyond `near`")?;
    let valid = Camera { eye, target, up, fov_y_degrees, near, far };

    // These are the ways in which a view or a projection matrix of 32-bit floats can be singular.
    let [eye, target, up] = [eye, target, up].map(|vector| Precision::Single.vector(vector));
    require(eye != target, "target", "is the same as `eye` in 32-bit floats")?;
    require(sine(target - eye, up) > 0.0, "up", "lies along the view in 32-bit floats")?;
    require((near as f32) < far as f32, "far", "is the same as `near` in 32-bit floats")?;
    Ok(valid)
}

fn sine(a: DVec3, b: DVec3) -> f64 {
    a.normalize().cross(b.normalize()).length()
}
