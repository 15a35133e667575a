//! The uniforms that the host gives a value to.

/// What a provided uniform holds. Several names may share one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the rest are named after Shadertoy's uniforms")]
pub enum Provided {
    Resolution,
    Time,
    TimeDelta,
    FrameRate,
    SampleRate,
    Frame,
    Mouse,
    Date,
    ChannelResolution,
    ChannelTime,
    Accent,
    Background,
    /// The width and height of this sampler's image.
    SizeOf(String),
    /// The width of this sampler's image over its height.
    AspectOf(String),
    /// The columns and rows of this sampler's atlas.
    GridOf(String),
    /// The cells in use in this sampler's atlas.
    CountOf(String),
}

/// The uniforms that a shader may use with no declaration, and their types.
pub const SHADERTOY: [(&str, &str, Provided); 13] = [
    ("iResolution", "vec3", Provided::Resolution),
    ("iTime", "float", Provided::Time),
    ("iGlobalTime", "float", Provided::Time),
    ("iTimeDelta", "float", Provided::TimeDelta),
    ("iFrameRate", "float", Provided::FrameRate),
    ("iSampleRate", "float", Provided::SampleRate),
    ("iFrame", "int", Provided::Frame),
    ("iMouse", "vec4", Provided::Mouse),
    ("iDate", "vec4", Provided::Date),
    ("iChannelResolution", "vec3[4]", Provided::ChannelResolution),
    ("iChannelTime", "float[4]", Provided::ChannelTime),
    ("iAccent", "vec3", Provided::Accent),
    ("iBackground", "vec3", Provided::Background),
];

/// Those that it must declare.
pub const GLSL_VIEWER: [(&str, &str, Provided); 6] = [
    ("u_resolution", "vec2", Provided::Resolution),
    ("u_mouse", "vec2", Provided::Mouse),
    ("u_time", "float", Provided::Time),
    ("u_delta", "float", Provided::TimeDelta),
    ("u_frame", "int", Provided::Frame),
    ("u_date", "vec4", Provided::Date),
];

/// The samplers that a shader may use with no declaration.
pub const CHANNELS: [&str; 4] = ["iChannel0", "iChannel1", "iChannel2", "iChannel3"];

/// Those that a line may wire, and so declare.
pub const WIRABLE: [&str; 10] = [
    "iChannel0",
    "iChannel1",
    "iChannel2",
    "iChannel3",
    "iChannel4",
    "iChannel5",
    "iChannel6",
    "iChannel7",
    "iChannel8",
    "iChannel9",
];

impl Provided {
    /// What a uniform of this name holds. `is_atlas` says whether a text directive has a name.
    pub(crate) fn named(name: &str, is_atlas: impl Fn(&str) -> bool) -> Option<Self> {
        let listed = SHADERTOY.into_iter().chain(GLSL_VIEWER).find(|(known, ..)| *known == name);
        let atlas = |ending| name.strip_suffix(ending).filter(|atlas| is_atlas(atlas)).map(str::to_owned);
        let is_numbered = |sampler: &&str| {
            sampler.strip_prefix("u_tex").is_some_and(|number| number.parse::<u32>().is_ok())
        };
        (listed.map(|(.., provided)| provided))
            .or_else(|| {
                name.strip_suffix("Resolution")
                    .filter(is_numbered)
                    .map(|sampler| Self::SizeOf(sampler.into()))
            })
            .or_else(|| atlas("Aspect").map(Self::AspectOf))
            .or_else(|| atlas("Grid").map(Self::GridOf))
            .or_else(|| atlas("Count").map(Self::CountOf))
    }
}
