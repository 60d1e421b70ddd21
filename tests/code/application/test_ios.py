"""The screens of an iOS client."""

import plistlib

import pytest

pytest.importorskip("tree_sitter_swift")


def storyboard(*scenes, initial="a", more=""):
    """Each scene is on a line of its own, the first on line 3."""
    body = "".join(f"<scene><objects>{scene}</objects></scene>\n" for scene in scenes)
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<document targetRuntime="iOS.CocoaTouch" '
        f'initialViewController="{initial}" {more}><scenes>\n{body}</scenes></document>'
    )


def scene(id_, *segues, tag="viewController", inside="", **attributes):
    given = " ".join(f'{name}="{value}"' for name, value in attributes.items())
    ways = "".join(f"<segue {segue}/>" for segue in segues)
    return f'<{tag} id="{id_}" {given}>{inside}<connections>{ways}</connections></{tag}>'


def held(id_, relationship="viewControllers"):
    return f'destination="{id_}" kind="relationship" relationship="{relationship}"'


def controllers(*names):
    return "".join(f"class {name}: UIViewController {{}}\n" for name in names)


def views(*names):
    body = '{ var body: some View { Text("") } }'
    return "".join(f"struct {name}: View {body}\n" for name in names)


def column(repo, query):
    return {row[0] if len(row) == 1 else tuple(row) for row in repo.db.query(query)}


def screens(repo, where="true"):
    return column(repo, f"MATCH (s:Screen) WHERE {where} RETURN s.name")


def ways(repo):
    query = "MATCH (a:Screen)-[r:NAVIGATES_TO]->(b) RETURN a.name + ' ' + r.via + ' ' + b.name"
    return column(repo, query)


def deep_links(repo):
    return column(repo, "MATCH (a:DeepLink)-[:NAVIGATES_TO]->(b) RETURN a.name, b.name")


def components(repo, screen):
    """By path: label, accessibility label, whether interactive, whether scrollable."""
    rows = repo.db.query(
        "MATCH (c:Component) WHERE c.qualified_name STARTS WITH $start RETURN c.qualified_name, "
        "c.label, c.accessibility_label, c.interactive, c.scrollable",
        {"start": f"ios:{screen}/"},
    )
    return {name.partition("/")[2]: tuple(rest) for name, *rest in rows}


def handlers(repo):
    rows = repo.db.query("MATCH (h)-[r:HANDLES]->(c) RETURN c.label, c.name, r.events, h.name")
    return {(label or name, *events, handler) for label, name, events, handler in rows}


def test_storyboards_lead_through_containers_and_references(repo):
    main = storyboard(
        scene("a", held("nav"), held("about"), tag="tabBarController"),
        scene("nav", held("list", "rootViewController"), tag="navigationController"),
        scene("list", 'destination="ref" kind="show" identifier="pay"', customClass="Items"),
        scene("about", 'destination="map" kind="embed"', title="About"),
        scene("map", customClass="Places"),
        scene("ref", tag="viewControllerPlaceholder", storyboardName="Pay"),
    )
    pay = storyboard(
        scene("a", 'destination="b" kind="presentation"', customClass="Pay"),
        scene("b", 'destination="x" kind="unwind" unwindAction="backWithSegue:"', title="Done"),
    )
    code = """class Base: UIViewController { @IBAction func back(segue: UIStoryboardSegue) {} }
        class Items: Base {}
        class Other: Base {}
        enum Segue: String { case checkout = "pay" }"""
    extension = """import UIKit
        extension Items {
          func buy() { performSegue(withIdentifier: Segue.checkout.rawValue, sender: nil) } }"""
    repo.index({
        "Main.storyboard": main,
        "Pay.storyboard": pay,
        "Launch.storyboard": storyboard(scene("a", title="Splash"), more='launchScreen="YES"'),
        "A.swift": code + "\n" + controllers("Pay", "Places"),
        "B.swift": extension,
    })  # fmt: skip
    assert screens(repo) == {"Items", "Other", "About", "Places", "Pay", "Done"}
    assert screens(repo, "s.is_entry") == {"Items"}
    confidences = repo.links("NAVIGATES_TO")  # `performSegue` confirms the first.
    assert confidences["ios:Items", "ios:Pay"] == "compiler"
    assert confidences["ios:Pay", "ios:Done"] == "derived"
    assert screens(repo, "NOT ()-[:RENDERS_SCREEN]->(s)") == {"About", "Done"}
    assert ways(repo) == {
        *("Items tab About", "About tab Items", "About embed Places"),
        *("Items segue Pay", "Pay segue Done", "Done unwind Items"),
    }
    repo.edit({"Pay.storyboard": storyboard(scene("a", customClass="Other")), "B.swift": None})
    assert {way for way in ways(repo) if "segue" in way} == {"Items segue Other"}


def test_controllers_are_followed_through_variables_helpers_and_coordinators(repo):
    code = """
    class SceneDelegate: UIResponder, UIWindowSceneDelegate {
      func scene(_ scene: UIScene, willConnectTo session: UISceneSession) {
        window?.rootViewController = UINavigationController(rootViewController: Tabs())
      }
    }
    class Tabs: UITabBarController {
      override func viewDidLoad() { viewControllers = [Home(), wrap(Cart())] }
      func wrap(_ inner: UIViewController) -> UIViewController { Bar(rootViewController: inner) }
    }
    class Bar: UINavigationController {}
    class Base: UIViewController {
      func open(_ next: UIViewController) {
        navigationController?.pushViewController(next, animated: true)
      }
      func signIn() { present(Login(), animated: true) }
    }
    protocol Routing { func go(to route: Route) }
    enum Route { case help, terms }
    class Router: Routing {
      func go(to route: Route) {
        switch route {
        case .help: stack.pushViewController(Help.instantiate(), animated: true)
        case .terms: stack.pushViewController(Terms(), animated: true)
        }
      }
    }
    class Home: Base {
      var router: Routing?
      func a() { open(Cart()); router?.go(to: .help) }
      func b() {
        let board = UIStoryboard(name: "More", bundle: nil)
        let next = board.instantiateViewController(withIdentifier: "faq")
        show(next, sender: self)
      }
      func c() {
        let next = UIHostingController(rootView: Profile().padding())
        present(next, animated: true)
        present(UIAlertController(title: "", message: "", preferredStyle: .alert), animated: true)
      }
    }
    class Cart: Base {
      func a() {
        signIn()
        guard let next = unknown() as? Terms else { return }
        present(next, animated: true)
      }
    }
    """
    repo.index({
        "A.swift": code + controllers("Login", "Help", "Terms") + views("Profile"),
        "More.storyboard": storyboard(scene("a", storyboardIdentifier="faq")),
        "Tests.swift": "import XCTest\n" + controllers("Mock"),
    })  # fmt: skip
    assert screens(repo) == {"Tabs", "Home", "Cart", "Login", "Help", "Terms", "Profile", "faq"}
    assert screens(repo, "s.is_entry") == {"Tabs"}
    assert ways(repo) == {
        *("Tabs tab Home", "Tabs tab Cart", "Home push Cart", "Home push Help", "Home show faq"),
        *("Home present Profile", "Cart present Login", "Cart present Terms"),
    }


def test_a_view_is_a_screen_unless_it_is_only_a_part_of_another(repo):
    code = """
    @main struct Shop: App { var body: some Scene { WindowGroup { Root().tint(.red) } } }
    struct Root: View { var body: some View { Group { if known { Tabs() } else { Login() } } } }
    struct Tabs: View {
      var body: some View {
        TabView {
          Dressed { Home() }.tabItem { Text("Home") }
          NavigationStack { Settings() }
        }
      }
    }
    struct Dressed<Content: View>: View {
      @ViewBuilder var content: () -> Content
      var body: some View { NavigationStack { content() } }
    }
    struct Home: View {
      var body: some View {
        List {
          Row()
          NavigationLink("More") { More() }
          NavigationLink { Old() } label: { Badge() }
          TabView { Slide() }.tabViewStyle(.page)
        }
        #if os(iOS)
        .sheet(isPresented: $a, onDismiss: { }) { Filter() }
        #endif
        .fullScreenCover(item: $b) { item in Camera() }
        .popover(isPresented: $c) { VStack { Badge(); Badge() } }
      }
    }
    struct Row: View { var body: some View { NavigationLink(destination: Detail()) { Badge() } } }
    struct More: View { var body: some View { VStack { Badge(); Detail() } } }
    struct Camera: UIViewControllerRepresentable {
      func makeUIViewController(context: Context) -> UIViewController { Scanner() }
    }
    struct Lone_Previews: PreviewProvider { static var previews: some View { Lone() } }
    #Preview { Lone() }
    """
    names = "Login", "Settings", "Old", "Filter", "Detail", "Lone"
    repo.index({"A.swift": code + views(*names, "Badge", "Slide") + controllers("Scanner")})
    assert screens(repo) == {"Root", "Tabs", "Home", "More", "Scanner", *names}
    assert screens(repo, "s.is_entry") == {"Root"}
    assert ways(repo) == {
        *("Root embed Tabs", "Root embed Login", "Tabs tab Home", "Tabs tab Settings"),
        *("Home navigation_link More", "Home navigation_link Old", "Home navigation_link Detail"),
        *("Home sheet Filter", "Home full_screen_cover Scanner", "More embed Detail"),
    }


def test_values_and_urls_lead_to_their_destinations(repo):
    code = """
    enum Route: Hashable { case order(Int), help, legal }
    struct Product {}
    @Observable class Router {
      var path: [Route] = []
      var history: [Route] = []
      func go(_ route: Route) { path.append(route) }
    }
    extension View {
      func routed() -> some View {
        navigationDestination(for: Route.self) { route in
          switch route {
          case .order(let id): Order(id: id)
          case .help: Help()
          case .legal: Legal()
          }
        }
      }
    }
    struct Home: View {
      @State var router = Router()
      @State var paying = false
      let products: [Product]
      var body: some View {
        NavigationStack(path: $router.path) {
          List(products) { product in NavigationLink("See", value: product) }
            .navigationDestination(for: Product.self) { Detail(product: $0) }
            .routed()
        }
        .sheet(isPresented: $paying) { Pay() }
        .onOpenURL { url in
          if url.host == "pay" { paying = true } else if url.host == "shut" { paying = false }
          follow(url)
        }
      }
      func follow(_ url: URL) {
        switch url.host {
        case "orders": if url.path == "/last" { router.go(.order(1)) }
        default: break
        }
      }
    }
    struct Detail: View {
      @Environment(Router.self) var router
      var body: some View {
        Button("Help") { router.go(.help); router.history.append(.legal) }
        NavigationLink("Order", value: Route.order(2))
      }
    }
    """
    info = plistlib.dumps({"CFBundleURLTypes": [{"CFBundleURLSchemes": ["shop"]}]})
    repo.index({"A.swift": code + views("Order", "Help", "Legal", "Pay"), "Info.plist": info})
    assert ways(repo) == {
        *("Home navigation_link Detail", "Home navigation_link Order", "Home sheet Pay"),
        *("Detail navigation_link Help", "Detail navigation_link Order"),
        "Home navigation_link Legal",  # No link asks for it.
    }
    assert deep_links(repo) == {("shop://pay", "Pay"), ("shop://orders/last", "Order")}


def test_state_is_what_is_stored_and_what_a_view_model_publishes(repo):
    code = """import SwiftUI
    class Model: ObservableObject {
      @Published var items: [Item] = []
      var cache = 0
    }
    struct Cart: View {
      @StateObject private var model = Model()
      @State private var note = "none"
      @Environment(\\.locale) var locale
      var onDone: () -> Void
      let title: String
      var total: Int { 0 }
      var body: some View { Text(title) }
    }
    class Base: UIViewController { var isBusy: Bool = false }
    class Till: Base {
      @IBOutlet var label: UILabel!
      lazy var button = UIButton()
      weak var delegate: Delegate?
      static var shared = 0
      let model: Model
      var sum: Int = 0 { didSet { } }
    }"""
    repo.index({"A.swift": code})
    assert column(
        repo, "MATCH (s:Screen)-[:HAS_FIELD]->(f) RETURN s.name, f.name, f.data_type"
    ) == {
        ("Cart", "model", "Model"),
        ("Cart", "model.items", "[Item]"),
        ("Cart", "note", "String"),
        ("Cart", "locale", None),
        ("Till", "isBusy", "Bool"),
        ("Till", "model", "Model"),
        ("Till", "model.items", "[Item]"),
        ("Till", "sum", "Int"),
    }


def test_a_body_is_a_tree_with_its_subviews_and_handlers(repo):
    code = """import SwiftUI
    class Model { func clear() {} }
    struct Cart: View {
      let model = Model()
      var body: some View {
        ScrollView {
          header
          Row(onRemove: { model.clear() })
          Button(action: pay) { Text("Pay") }.accessibilityLabel(Text("Pay now"))
          Button("Open \\(count)") { isOpen = true }
        }
      }
      var header: some View { Image("logo").accessibilityIdentifier("logo").onTapGesture { pay() } }
      func pay() {}
    }
    struct Row: View {
      let onRemove: () -> Void
      var body: some View { Button("Remove", action: onRemove); Row(onRemove: onRemove) }
    }"""
    found = components(repo.index({"A.swift": code}), "Cart")
    assert {name.removeprefix("body/"): values for name, values in found.items()} == {
        "ScrollView": (None, None, False, True),
        "ScrollView/logo": (None, None, True, False),
        "ScrollView/Row": (None, None, False, False),
        "ScrollView/Row/Button": ("Remove", None, True, False),
        "ScrollView/Row/Row": (None, None, False, False),
        "ScrollView/Button": ("Pay", "Pay now", True, False),
        "ScrollView/Button/Text": ("Pay", None, False, False),
        "ScrollView/Button[2]": ("Open {}", None, True, False),
    }
    assert handlers(repo) == {
        ("logo", "click", "pay"),
        ("Remove", "click", "clear"),
        ("Pay", "click", "pay"),
        ("Open {}", "click", "body"),
    }


def test_a_xib_and_the_code_that_sets_it_up_give_frames(repo):
    xib = """<document><objects>
    <placeholder placeholderIdentifier="IBFilesOwner" id="-1" customClass="Till"><connections>
      <outlet property="tip" destination="s" id="o"/></connections></placeholder>
    <scrollView id="v"><subviews>
      <button id="b"><accessibility key="accessibilityConfiguration" label="Pay now"/>
        <state key="normal" title="Pay"/><connections>
        <action selector="pay:" destination="-1" eventType="touchUpInside" id="c"/></connections>
      </button>
      <switch id="s"/>
      <imageView id="i"><connections>
        <outletCollection property="gestureRecognizers" destination="g" id="d"/></connections>
      </imageView></subviews><constraints><constraint id="k"/></constraints></scrollView>
    <pongPressGestureRecognizer id="g"><connections>
      <action selector="zoom" destination="-1" id="e"/></connections></pongPressGestureRecognizer>
    </objects></document>"""
    code = """class Till: UIViewController {
      @IBOutlet var tip: UISwitch!
      let stack = UIStackView()
      lazy var help: UIButton = {
        let button = UIButton()
        button.setTitle("Help", for: .normal)
        button.addTarget(self, action: #selector(zoom), for: .touchUpInside)
        return button
      }()
      override func viewDidLoad() {
        tip.addTarget(self, action: #selector(Till.pay(_:)), for: .valueChanged)
        tip.accessibilityLabel = "Add a tip"
        view.addSubview(stack)
        stack.addArrangedSubview(help)
        navigationItem.rightBarButtonItem = UIBarButtonItem(
          title: "Zoom", style: .plain, target: self, action: #selector(zoom))
      }
      @IBAction func pay(_ sender: Any) {}
      @objc func zoom() {}
    }"""
    repo.edit({"Till.xib": xib, "Till.swift": code})
    assert components(repo, "Till") == {
        "Till/UIScrollView": (None, None, False, True),
        "Till/UIScrollView/UIButton": ("Pay", "Pay now", True, False),
        "Till/UIScrollView/tip": (None, "Add a tip", True, False),
        "Till/UIScrollView/UIImageView": (None, None, True, False),
        "code/stack": (None, None, False, False),
        "code/stack/help": ("Help", None, True, False),
        "code/UIBarButtonItem": ("Zoom", None, True, False),
    }
    assert handlers(repo) == {
        ("Pay", "click", "pay"),
        ("tip", "change", "pay"),
        ("UIImageView", "long_click", "zoom"),
        ("Help", "click", "zoom"),
        ("Zoom", "click", "zoom"),
    }


def test_targets_keep_their_own_screens_and_bad_files_cost_only_themselves(repo):
    code = "class Home: UIViewController { func f() { show(Next(), sender: nil) } }\n"
    wide = storyboard(scene("a", customClass="Home")).replace("UTF-8", "UTF-16").encode("utf-16")
    repo.index({
        "one/A.swift": code + controllers("Next"),
        "two/A.swift": code + controllers("Next") + "class Loop: Loop { let a = a }",
        "two/Info.plist": plistlib.dumps({"UIMainStoryboardFile": "Start"}),
        "two/Start.storyboard": wide,
        "Cut.storyboard": storyboard(scene("a"), "<view>"),
        "Entity.xib": '<!DOCTYPE d [\n<!ENTITY e SYSTEM "one/A.swift">]><document>&e;</document>',
    })  # fmt: skip
    assert set(repo.links("NAVIGATES_TO")) == {
        (f"ios:{target}/A.swift:Home", f"ios:{target}/A.swift:Next") for target in ("one", "two")
    }
    entries = column(repo, "MATCH (s:Screen {is_entry: true}) RETURN s.qualified_name")
    assert entries == {"ios:two/A.swift:Home"}
    assert list(map(str, repo.report.problems)) == [
        "Cut.storyboard, line 4: not well-formed XML: mismatched tag",
        "Entity.xib, line 2: it declares the entity 'e', and entities are never expanded",
    ]


def test_an_initializer_or_a_storyboard_id_alone_names_a_destination(repo):
    code = """struct Home: View { var body: some View {
            List { NavigationLink("One", value: 1) }
              .sheet(isPresented: $on, content: Help.init)
              .navigationDestination(for: Int.self, destination: Item.init(id:))
        } }
        class Start: UIViewController { func go() {
            show(storyboard!.instantiateViewController(withIdentifier: "Next"), sender: nil) } }
    """
    code += views("Help", "Item") + controllers("Next")
    repo.index({"A.swift": code, "Info.plist": "<plist>\n<dict"})
    assert ways(repo) == {"Home sheet Help", "Home navigation_link Item", "Start show Next"}
    assert repo.links("NAVIGATES_TO")["ios:Start", "ios:Next"] == "regex"
    assert [(each.path, each.line) for each in repo.report.problems] == [("Info.plist", 2)]


def test_swift_that_the_grammar_stumbles_on_costs_no_screen(repo):
    code = """class Pay: UIViewController {
        #warning("later")
        func pay() { done(.success(())); show(Thanks(), sender: nil) }
    }\n"""
    repo.index({"A.swift": code + controllers("Thanks")})
    assert (ways(repo), repo.report.problems) == ({"Pay show Thanks"}, [])


def test_the_applications_own_modifiers_hide_no_destination(repo):
    code = """enum Sheet { case edit, share }
        @Observable class Router { var sheet: Sheet? }
        extension View {
          func routed() -> some View { navigationDestination(for: Int.self) { _ in Tags() } }
          func sheets(_ shown: Binding<Sheet?>) -> some View {
            sheet(item: shown) { one in
              switch one {
              case .edit: Edit()
              case .share: Share()
              } } }
          func styled() -> some View { padding() }
        }
        struct Home: View {
          @State var router = Router()
          var body: some View { NavigationStack { Feed().routed().sheets($router.sheet) } } }
        struct Feed: View { var body: some View { NavigationLink("a") { Post().styled() } } }
        struct Post: View {
          @Environment(Router.self) var router
          var body: some View { Button("Edit") { router.sheet = .edit } } }
    """
    assert ways(repo.index({"A.swift": code + views("Tags", "Edit", "Share")})) == {
        "Home embed Feed",
        "Home navigation_link Tags",
        "Home sheet Edit",
        "Home sheet Share",
        "Feed navigation_link Post",
        "Post sheet Edit",
    }


def test_a_coordinators_callbacks_start_at_the_screen_that_is_given_them(repo):
    code = """
    class AppDelegate: UIResponder, UIApplicationDelegate {
      func application(_ app: UIApplication, didFinishLaunchingWithOptions all: Options?) -> Bool {
        let tabs = UITabBarController()
        tabs.viewControllers = [Home(), makeCart()]
        window?.rootViewController = tabs
      }
      func application(_ app: UIApplication, open url: URL) -> Bool {
        if url.scheme == "shop" && url.host == "pay" { Flow().pay() }
      }
      func signOut() { window?.rootViewController = Login() }
    }
    func makeCart() -> UIViewController { Cart() }
    class Home: UIViewController { let flow = Flow(); func buy() { flow.pay() } }
    class Cart: UIViewController { func f() { show(known ? Pay() : Login(), sender: self) } }
    class Flow {
      func pay() {
        let next = Pay()
        next.onDone = { [weak self] in self?.thank() }
        stack.pushViewController(next, animated: true)
      }
      func thank() { stack.present(Thanks.instantiate(), animated: true) }
    }"""
    repo.index({
        "A.swift": code + "\n" + controllers("Pay", "Thanks", "Login"),
        "B.swift": "import UIKit\nextension Home {}",
        "Pods/Kit/A.swift": controllers("Picker"),
    })  # fmt: skip
    assert screens(repo) == {"Home", "Cart", "Pay", "Thanks", "Login"}
    assert screens(repo, "s.is_entry") == {"Home"}
    assert ways(repo) == {
        *("Home tab Cart", "Cart tab Home", "Home push Pay", "Pay present Thanks"),
        *("Cart show Pay", "Cart show Login"),
    }
    assert deep_links(repo) == {("shop://pay", "Pay")}
    confidences = repo.links("NAVIGATES_TO")
    assert confidences["ios:Home", "ios:Pay"] == "compiler"
    assert confidences["ios:Pay", "ios:Thanks"] == "regex"
    assert column(repo, "MATCH (f)-[:RENDERS_SCREEN]->({name: 'Home'}) RETURN f.path") == {
        "A.swift",
        "B.swift",
    }


def test_what_other_files_add_to_a_screen_is_kept_up_to_date(repo):
    model = "class Model: ObservableObject { @Published var %s = 0 }"
    cart = "struct Cart: View { @StateObject var model = Model(); var body: some View { Row() } }"
    repo.index({"Cart.swift": cart, "A.swift": model % "sum", "Row.swift": views("Row")})
    assert screens(repo) == {"Cart"}
    repo.edit({"A.swift": model % "count", "Row.swift": views("Line")})
    assert screens(repo) == {"Cart", "Line"}
    assert repo.names("Field") == {"ios:Cart.model", "ios:Cart.model.count"}
    assert repo.node("ios:Cart.model.count")["path"] == "A.swift"
    assert set(components(repo, "Cart")) == {"body/Row"}
