"""The screens of an iOS client: UIKit, SwiftUI, storyboards and xibs."""
