"""What is known of UIKit's own classes."""

from __future__ import annotations

import re

from graphdb.code.languages.core.walker import words

CONTAINERS = words("UINavigationController UISplitViewController")
CONTROLLERS = CONTAINERS | words("""UIViewController UITableViewController UITabBarController
    UICollectionViewController UIPageViewController UIHostingController AVPlayerViewController
    GLKViewController QLPreviewController SFSafariViewController""")
INTERACTIVE = words("""UIButton UIBarButtonItem UITextField UITextView UISwitch UISlider UIStepper
    UISegmentedControl UIDatePicker UIPickerView UISearchBar UIPageControl UITabBarItem UIControl
    UIColorWell UIRefreshControl MKMapView WKWebView""")
SCROLLABLE = words("UIScrollView UITableView UICollectionView UITextView UIPickerView WKWebView")
VIEWS = (
    INTERACTIVE
    | SCROLLABLE
    | words("""UIView UILabel UIImageView UIStackView UIActivityIndicatorView UIProgressView
    UIToolbar UIVisualEffectView UINavigationBar UITableViewCell UICollectionViewCell""")
)

_EVENTS = {
    "tap": "click",
    "longPress": "long_click",
    "touchUpInside": "click",
    "primaryActionTriggered": "click",
    "valueChanged": "change",
    "editingChanged": "change",
    "editingDidEndOnExit": "submit",
    "pongPress": "long_click",  # Interface Builder's own spelling.
}


def event_of(name: str) -> str:
    """One name for a control's event, a gesture recognizer and SwiftUI's modifier: Android's."""
    name = re.sub(r"^(?:UI|on)(?=[A-Z])|Gesture(?:Recognizer)?$", "", name)
    return _EVENTS.get(name[:1].lower() + name[1:]) or re.sub(r"(?<=.)(?=[A-Z])", "_", name).lower()
