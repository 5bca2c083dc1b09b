//! Brings a captured image into the format that was asked for, and to a size that model APIs accept.

use std::io::Cursor;
use std::sync::Arc;

use image::{DynamicImage, ImageReader, ImageResult};

use crate::model::{ImageFormat, Size};

pub(super) const LONGEST_INLINE_SIDE: u32 = 2000;
/// A little under the 5 MB of base64 that model APIs take.
const LARGEST_INLINE: usize = 3_700_000;

#[derive(Clone)]
pub(super) struct Encoded {
    pub bytes: Arc<[u8]>,
    pub format: image::ImageFormat,
    pub size: Size,
}

/// Returns the picture as it was asked for, and as it can go inline.
pub(super) fn encode(bytes: Vec<u8>, format: ImageFormat, widest: u32) -> ImageResult<(Encoded, Encoded)> {
    let codec = match format {
        ImageFormat::Png => image::ImageFormat::Png,
        ImageFormat::Jpeg => image::ImageFormat::Jpeg,
        ImageFormat::Webp => image::ImageFormat::WebP,
    };
    let captured = Encoded::new(bytes)?;
    // An area that begins within a pixel is one pixel wider, which is no reason to scale it.
    let widest = if captured.size.width - 1 <= widest { u32::MAX } else { widest };
    let original = captured.fitted(codec, widest, u32::MAX)?;
    let mut inline = original.fitted(codec, LONGEST_INLINE_SIDE, LONGEST_INLINE_SIDE)?;
    if inline.bytes.len() > LARGEST_INLINE {
        inline = inline.fitted(image::ImageFormat::Jpeg, u32::MAX, u32::MAX)?;
    }
    Ok((original, inline))
}

impl Encoded {
    fn new(bytes: Vec<u8>) -> ImageResult<Self> {
        let (width, height) = reader_of(&bytes)?.into_dimensions()?;
        Ok(Self { format: image::guess_format(&bytes)?, bytes: bytes.into(), size: Size { width, height } })
    }

    /// The image in that format and within those bounds. It is decoded only if it has to be.
    fn fitted(&self, format: image::ImageFormat, width: u32, height: u32) -> ImageResult<Self> {
        let fits = self.size.width <= width && self.size.height <= height;
        if fits && format == self.format {
            return Ok(self.clone());
        }
        let image = reader_of(&self.bytes)?.decode()?;
        let image = if fits { image } else { image.thumbnail(width, height) };
        let mut bytes = Vec::new();
        DynamicImage::from(image.into_rgb8()).write_to(Cursor::new(&mut bytes), format)?;
        Self::new(bytes)
    }
}

fn reader_of(bytes: &[u8]) -> ImageResult<ImageReader<Cursor<&[u8]>>> {
    Ok(ImageReader::new(Cursor::new(bytes)).with_guessed_format()?)
}
