//! GLSL.
