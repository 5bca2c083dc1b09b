//! The names of the things that only some engines can do.

use std::fmt;

/// Something that not every engine can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ability {
    Console,
    Network,
    EmulateMedia,
    IsolatedTabs,
    DropFromOutside,
    StopScripts,
    CaptureBeyondViewport,
    AnyViewport,
    NativeDrag,
    Print,
    Override,
    /// The browser reads and writes this machine's files.
    LocalFiles,
    /// Input finds its own way to the right frame.
    RoutedInput,
    Screencast,
    /// Our scripts run where the page's cannot reach them.
    IsolatedWorld,
    /// A picture can have what a right-to-left page puts to the left of its origin.
    CaptureLeftOfOrigin,
    RouteServiceWorkers,
    /// A picture is painted when it is asked for, and is not a copy of whatever frame was last shown.
    FreshCapture,
    /// The engine stops a download that passes the size limit by itself.
    CancelDownloads,
    /// It tells of style rules, listeners, and the contents of logged objects.
    Inspect,
    Profile,
    RecordVideo,
    /// It can be kept from opening any file outside some folders.
    ConfineFiles,
    PageTools,
}

impl fmt::Display for Ability {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Console => "report console messages",
            Self::Network => "report network requests",
            Self::EmulateMedia => "emulate media features",
            Self::IsolatedTabs => "isolate one tab from another",
            Self::DropFromOutside => "drag from outside the page",
            Self::CaptureBeyondViewport => "capture more than its viewport",
            Self::AnyViewport => "take a viewport of that size",
            Self::NativeDrag => "drag a draggable element to another frame",
            Self::StopScripts => "stop a running script",
            Self::RoutedInput => "route input to a frame",
            Self::Screencast => "stream its picture",
            Self::IsolatedWorld => "keep a script apart from the page's own",
            Self::CaptureLeftOfOrigin => "capture what overflows to the left of a right-to-left page",
            Self::RouteServiceWorkers => "route the requests of a page that a service worker serves",
            Self::FreshCapture => "paint a picture on request",
            Self::CancelDownloads => "cancel a download",
            Self::Print => "print to PDF",
            Self::Override => "change its requests or its device while it runs",
            Self::LocalFiles => "reach this server's files",
            Self::Inspect => "tell of style rules and listeners",
            Self::Profile => "record a performance trace",
            Self::RecordVideo => "record a video",
            Self::ConfineFiles => "be kept to the workspace's files, so it opens none",
            Self::PageTools => "call a page's tools",
        })
    }
}
