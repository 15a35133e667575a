//! The site's own images, cubes and volumes: what each is called, and enough about it to make a stand-in.

use serde_json::Value;

/// One of the site's media.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stock {
    /// What the site calls it.
    pub title: &'static str,
    /// Its id in an export, and in the site's API.
    ids: (&'static str, u64),
    /// The first digits of its file's name under `media/a`.
    hash: &'static str,
    /// The name that it once had under `presets`, if any.
    old_name: &'static str,
    /// Its width and height. A volume is as deep as it is wide.
    pub size: [u32; 2],
    /// What its stand-in looks like.
    pub look: Look,
}

/// What an image holds. Colours are means of its bytes, and a spread is the standard deviation of its luminance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Look {
    Photo {
        colour: [u8; 3],
        spread: u8,
    },
    /// A photo that has only red.
    GreyPhoto {
        level: u8,
        spread: u8,
    },
    /// White noise that has only red.
    GreyNoise,
    Noise,
    BlueNoise,
    Bayer,
    Font,
    /// Six frames of a sprite, on a clear ground.
    Sprite,
    /// A cube with these colours above, around and below.
    Surroundings([[u8; 3]; 3]),
}

const fn photo(colour: [u8; 3], spread: u8) -> Look {
    Look::Photo { colour, spread }
}

type Row = (&'static str, &'static str, u64, &'static str, &'static str, u32, Look);

#[rustfmt::skip]
const ROWS: [Row; 30] = [
    ("Abstract 1", "XdX3Rn", 8, "52d2a8f514c4", "tex07.jpg", 1024, photo([63, 70, 55], 55)),
    ("Abstract 2", "4dX3Rn", 9, "bd6464771e47", "tex08.jpg", 512, photo([123, 102, 78], 49)),
    ("Abstract 3", "XdXGzr", 48, "8979352a182b", "tex20.jpg", 1024, photo([130, 119, 106], 35)),
    ("Bayer", "Xdf3zn", 28, "85a6d68622b3", "tex15.png", 8, Look::Bayer),
    ("Blue Noise", "XsBSR3", 14854, "cb49c003b454", "", 1024, Look::BlueNoise),
    ("Font 1", "4dXGzr", 49, "08b42b43ae9d", "tex21.png", 1024, Look::Font),
    ("Gray Noise Medium", "4dXGzn", 17, "0c7bf5fe9462", "tex12.png", 256, Look::GreyNoise),
    ("Gray Noise Small", "4sf3Rn", 15, "0a40562379b6", "tex10.png", 64, Look::GreyNoise),
    ("Lichen", "4sfGRn", 7, "fb918796edc3", "tex06.jpg", 1024, photo([80, 85, 80], 51)),
    ("London", "4dfGRn", 5, "8de3a3924cb9", "tex04.jpg", 512, photo([147, 136, 123], 67)),
    ("Nyancat", "Xsf3Rn", 14, "cbcbb5a6cfb5", "tex14.png", 256, Look::Sprite),
    ("Organic 1", "XsXGRn", 2, "cd4c518bc6ef", "tex01.jpg", 1024, photo([142, 122, 90], 51)),
    ("Organic 2", "XsX3Rn", 10, "92d7758c402f", "tex09.jpg", 1024, photo([105, 69, 51], 52)),
    ("Organic 3", "Xsf3Rr", 46, "79520a3d3a0f", "tex18.jpg", 1024, photo([116, 113, 110], 29)),
    ("Organic 4", "4df3Rr", 45, "3871e838723d", "tex17.jpg", 1024, photo([148, 117, 104], 31)),
    ("Pebbles", "4sf3Rr", 47, "ad56fba948df", "tex19.png", 512, Look::GreyPhoto { level: 94, spread: 40 }),
    ("RGBA Noise Medium", "Xsf3zn", 30, "f735bee5b64e", "tex16.png", 256, Look::Noise),
    ("RGBA Noise Small", "XdXGzn", 16, "3083c722c0c7", "tex11.png", 64, Look::Noise),
    ("Rock Tiles", "4dXGRn", 1, "10eb4fe0ac8a", "tex00.jpg", 512, photo([153, 128, 115], 27)),
    ("Rusty Metal", "4sXGRn", 3, "95b90082f799", "tex02.jpg", 512, photo([121, 118, 123], 16)),
    ("Stars", "XdfGRn", 4, "e6e5631ce123", "tex03.jpg", 512, photo([85, 65, 49], 34)),
    ("Wood", "XsfGRn", 6, "1f7dca9c22f3", "tex05.jpg", 1024, photo([147, 80, 41], 19)),
    ("Forest", "XsX3zn", 26, "94284d43be78", "cube04_0.png", 256, Look::Surroundings([[198, 208, 211], [107, 104, 95], [51, 44, 36]])),
    ("Forest Blurred", "4sX3zn", 27, "0681c014f6c8", "cube05_0.png", 64, Look::Surroundings([[255, 255, 255], [162, 160, 153], [51, 44, 36]])),
    ("St. Peter's Basilica", "XdX3zn", 24, "488bd40303a2", "cube02_0.jpg", 256, Look::Surroundings([[119, 80, 69], [131, 83, 70], [159, 96, 76]])),
    ("St. Peter's Basilica Blurred", "4dX3zn", 25, "550a8cce1bf4", "cube03_0.png", 64, Look::Surroundings([[162, 134, 125], [145, 99, 86], [158, 95, 75]])),
    ("Uffizi Gallery", "XsfGzn", 22, "585f9546c092", "cube00_0.jpg", 512, Look::Surroundings([[177, 173, 178], [113, 107, 109], [118, 112, 113]])),
    ("Uffizi Gallery Blurred", "4sfGzn", 23, "793a105653fb", "cube01_0.png", 64, Look::Surroundings([[171, 166, 170], [58, 53, 55], [47, 42, 43]])),
    ("Grey Noise3D", "4sfGRr", 39, "27012b4eadd0", "", 32, Look::GreyNoise),
    ("RGBA Noise3D", "XdX3Rr", 40, "aea6b99da1d5", "", 32, Look::Noise),
];

fn all() -> impl Iterator<Item = Stock> {
    ROWS.into_iter().map(|(title, word, number, hash, old_name, side, look)| {
        let size = [side, if look == Look::Sprite { 32 } else { side }];
        Stock { title, ids: (word, number), hash, old_name, size, look }
    })
}

impl Stock {
    /// The one that an export's input has the id of.
    pub fn with_id(id: &Value) -> Option<Self> {
        let number = id.as_u64().or_else(|| id.as_str()?.parse().ok());
        all().find(|stock| *id == stock.ids.0 || number == Some(stock.ids.1))
    }

    /// The one whose file is at a path on the site.
    pub fn at_path(path: &str) -> Option<Self> {
        let name =
            path.rsplit('/').next().filter(|name| !name.is_empty() && super::media::is_on_the_site(path))?;
        all().find(|stock| name.starts_with(stock.hash) || name == stock.old_name)
    }

    /// Whether the site loads it with only red, so that it reads (r, 0, 0, 1).
    pub fn has_one_channel(&self) -> bool {
        matches!(self.look, Look::GreyPhoto { .. } | Look::GreyNoise | Look::Bayer)
    }
}
