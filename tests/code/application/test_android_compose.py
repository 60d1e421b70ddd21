"""Composables, their trees and Navigation Compose."""

import pytest

from graphdb.code.application.screens.android.addresses import Addresses
from tests.code.application.android import components, screens, state, ways

ROUTES = """package shop
const val HELP = "help"
sealed class Route(val path: String) {
    object Home : Route("home")
    object Item : Route("item/{id}") {
        fun of(id: Int) = "item/$id"
    }
}
@Serializable data class Pay(val total: Int)
enum class Tab { Orders }
"""
APP = """package shop
class Main : ComponentActivity() {
    override fun onCreate(saved: Bundle?) {
        setContent { Theme { App() } }
    }
}

@Composable
fun Theme(content: @Composable () -> Unit) {
    MaterialTheme(content = content)
}

@Composable
fun App(nav: NavHostController = rememberNavController()) {
    val help = { nav.navigate(HELP) }
    NavHost(nav, startDestination = Route.Home.path) {
        composable(Route.Home.path) {
            HomeRoute(onItem = { nav.navigate(Route.Item.of(it)) }, onHelp = help)
        }
        item(onPay = nav::toPay)
        composable<Pay> { Payment(onDone = { nav.navigate("account") }) }
        composable(HELP) { Text("Ask us") }
        navigation(startDestination = Tab.Orders.name, route = "account") {
            composable(Tab.Orders.name) { Theme { Orders() } }
        }
    }
}

fun NavController.toPay() = navigate(Pay(1))

fun NavGraphBuilder.item(onPay: () -> Unit) {
    composable(Route.Item.path,
        deepLinks = listOf(navDeepLink { uriPattern = "shop://item/{id}" })) {
        ItemScreen(onPay)
    }
}
"""
SCREENS = """package shop
class HomeViewModel : ViewModel() {
    var cart by mutableStateOf(0)
    fun reload() {}
}

@Composable
fun HomeRoute(onItem: (Int) -> Unit, onHelp: () -> Unit, model: HomeViewModel = viewModel()) {
    val items by model.items.collectAsState()
    HomeScreen(onItem, onHelp, model::reload)
}

@Composable
fun HomeScreen(onItem: (Int) -> Unit, onHelp: () -> Unit, onReload: () -> Unit) {
    var query by remember { mutableStateOf("") }
    val padding = remember { 4.dp }
    LaunchedEffect(Unit) { Log("shown") }
    Column(Modifier.verticalScroll(rememberScrollState())) {
        TextField(value = query, onValueChange = { query = it }, label = { Text("Find") })
        IconButton(onClick = onHelp) { Icon(Icons.Help, stringResource(R.string.help)) }
        LazyColumn { items(3) { Tree("Row $it", Modifier.clickable { onItem(it) }) } }
        Button(onReload, Modifier.testTag("reload")) { Text("Reload") }
    }
}

@Composable
fun Tree(title: String, modifier: Modifier = Modifier) {
    Text(title, modifier.semantics { contentDescription = "An item" })
    Tree(title)
}

@Composable
fun ItemScreen(onPay: () -> Unit) {
    Button(onClick = { onPay() }) { Text("Pay") }
}

@Composable
fun Payment(onDone: () -> Unit) {
    Button(onDone) {}
}

@Composable
fun Orders() {}

@Preview(showBackground = true)
@Composable
fun PreviewHomeScreen() {
    HomeScreen({}, {}, {})
}
"""


def test_a_client_of_composables(repo):
    strings = '<resources><string name="help">Help</string></resources>'
    files = {"Routes.kt": ROUTES, "App.kt": APP, "Screens.kt": SCREENS}
    repo.index(files | {"res/values/strings.xml": strings})
    composables = ["HomeScreen", "ItemScreen", "Payment", "Orders", "help"]
    assert screens(repo) == {"Main": "activity"} | dict.fromkeys(composables, "composable")
    assert ways(repo) == {
        "Main > HomeScreen": "start_destination",
        "HomeScreen > ItemScreen": "route",
        "HomeScreen > help": "route",
        "ItemScreen > Payment": "route",
        "Payment > Orders": "route",
        "shop://item/{id} > ItemScreen": "deep_link",
    }
    assert {start for start, end in repo.links("DRAWS") if end.endswith("HomeScreen")} == {
        "shop.HomeRoute",
        "shop.HomeScreen",
    }
    assert state(repo, "HomeScreen") == {
        "model": "HomeViewModel",
        "model.cart": "MutableState<Int>",
        "items": None,
        "query": "MutableState<String>",
    }
    found = components(repo, "HomeScreen")
    assert {name.removeprefix("HomeScreen/Column"): found[name] for name in found} == {
        "": "scrolls",
        "/TextField": "Find taps value_change:HomeScreen",
        "/TextField/Text": "Find",
        "/IconButton": "(Help) taps click:HomeRoute",
        "/IconButton/Icon": "(Help)",
        "/LazyColumn": "scrolls",
        "/LazyColumn/Tree": "",
        "/LazyColumn/Tree/Text": "Row {} (An item) taps click:HomeRoute",
        "/LazyColumn/Tree/Tree": "",
        "/reload": "Reload taps click:reload",
        "/reload/Text": "Reload",
    }
    assert components(repo, "ItemScreen")["ItemScreen/Button"] == "Pay taps click:toPay"
    assert components(repo, "help") == {"help/Text": "Ask us"}
    repo.edit({"Routes.kt": ROUTES.replace('"item/$id"', '"other/$id"')})
    assert "HomeScreen > ItemScreen" not in ways(repo)


TABS = """
enum class Tab(val route: String) { Feed("feed"), Saved("saved") }
class Link(val title: String, val route: String)
class Main : ComponentActivity() {
    fun onCreate() = setContent {
        Tab.entries.forEach { Button({ nav.navigate(it.route) }) {} }
        for (link in listOf(Link("About", "about"))) Button({ nav.navigate(link.route) }) {}
        NavHost(nav, "tabs") {
            composable("tabs") {
                NavHost(inner, "feed") {
                    composable("feed") { Feed() }
                    composable("saved") { SavedScreen() }
                }
            }
            composable("about") { Text("About") }
        }
    }
}
@Composable
fun Feed() { FeedScreen() }
@Composable
fun FeedScreen() { if (none) EmptyScreen() }
@Composable
fun EmptyScreen() {}
@Composable
fun SavedScreen() {}
@Composable
fun Alone() { Scaffold { Card() } }
@Composable
fun Card() {}
"""


def test_a_composable_that_nothing_calls_is_a_screen_if_it_holds_state(repo):
    code = """
        @Composable fun Checkout() { var total by remember { mutableStateOf(0) } }
        @Composable fun Profile(model: ProfileViewModel) { Stepper() }
        @Composable fun Stepper() { var count by remember { mutableStateOf(0) } }
        @Composable fun Chip(modifier: Modifier) { var on by remember { mutableStateOf(true) } }
        @Composable fun Price(cents: Int) { Text("$cents") }"""
    assert set(screens(repo.index({"A.kt": code}))) == {"Checkout", "Profile"}


def test_a_gesture_detector_has_handlers_in_a_strict_project_and_after_a_wipe(env, repo):
    env.project(strict=True)
    code = """fun zoom() {}
        @Composable fun MapScreen() {
            Box(Modifier.pointerInput(Unit) { detectTapGestures(onTap = { zoom() }) })
        }"""
    repo.index({"A.kt": code}).index(wipe=True)
    assert components(repo, "MapScreen") == {"MapScreen/Box": "taps click:zoom"}


def test_callbacks_that_an_object_holds_lead_from_the_screens_that_use_them(repo):
    code = """class Actions(nav: NavController) {
            val pay: () -> Unit = { nav.navigate("pay") }
            val home: () -> Unit = { nav.navigate("cart") }
        }
        @Composable fun App(nav: NavHostController) {
            val actions = remember(nav) { Actions(nav) }
            NavHost(nav, "cart") {
                composable("cart") { CartScreen(actions.pay) }
                composable("pay") { PayScreen(actions) }
            }
        }
        @Composable fun CartScreen(onPay: () -> Unit) { Button(onClick = onPay) {} }
        @Composable fun PayScreen(actions: Actions) { Done(actions) }
        @Composable fun Done(actions: Actions) { Button(onClick = { actions.home() }) {} }"""
    found = ways(repo.index({"A.kt": code}))
    assert found == {"CartScreen > PayScreen": "route", "PayScreen > CartScreen": "route"}


def test_tabs_from_a_list_and_hosts_within_hosts(repo):
    assert ways(repo.index({"Tabs.kt": TABS})) == {
        "Main > tabs": "start_destination",
        "tabs > FeedScreen": "start_destination",
        "FeedScreen > EmptyScreen": "content",
        "Main > FeedScreen": "route",
        "Main > SavedScreen": "route",
        "Main > about": "route",
    }
    assert screens(repo).keys() & {"Alone", "Card", "Feed"} == {"Alone"}


def test_composables_that_multiply_or_go_round_are_cut_short(repo, monkeypatch):
    monkeypatch.setattr("graphdb.code.application.screens.android.compose._MOST", 50)
    levels = "".join(
        f"@Composable\nfun L{n}(go: () -> Unit) {{\n" + f"L{(n + 1) % 30} {{ go() }}\n" * 4 + "}\n"
        for n in range(30)
    )
    code = "val a = b\nval b = a + a\n@Composable\nfun BigScreen() {\n L0 { nav.navigate(a) }\n}\n"
    repo.index({"Big.kt": code + levels})
    assert (len(components(repo, "BigScreen")), ways(repo)) == (50, {})


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("item/new", ["item/new"]),
        ("item/7?x=1", ["item/{id}?tab={tab}"]),
        ("item/\0", ["item/{id}?tab={tab}"]),
        ("item/7/8", []),
        ("\0/new", []),
        ("https://a.test/b/c", ["https://*.test/b.*"]),
    ],
)
def test_an_address_finds_the_pattern_that_fits_best(address, expected):
    addresses = Addresses()
    for pattern in "item/new", "item/{id}?tab={tab}", "https://*.test/b.*":
        addresses.declare(pattern, "a.kt", pattern)
    assert addresses.find(address, "b.kt") == expected
