"""Activities, fragments, their layouts and the ways between them."""

from tests.code.application.android import components, screens, state, ways, xml

MAIN = "app/src/main"
KOTLIN = """package shop
import androidx.appcompat.app.AppCompatActivity
import shop.databinding.ActivityHomeBinding

open class Base : AppCompatActivity() {
    var busy = false
    fun signOut() = startActivity(Intent(this, LoginActivity::class.java))
}

class HomeActivity : Base() {
    private lateinit var binding: ActivityHomeBinding
    private val model: HomeViewModel by viewModels()
    private var query: String? = null
    private val limit = 10
    @Inject lateinit var api: Api

    override fun onCreate(saved: Bundle?) {
        binding = ActivityHomeBinding.inflate(layoutInflater)
        setContentView(binding.root)
        binding.openCart.setOnClickListener { CartActivity.start(this) }
        with(binding) { search.doAfterTextChanged { model.search(it) } }
        findViewById<View>(R.id.logo).apply { setOnLongClickListener { signOut() } }
        binding.items.adapter = ItemAdapter()
        supportFragmentManager.commit { replace<ListFragment2>(R.id.pane) }
    }

    fun help(view: View) = startActivity(Intent(Intent.ACTION_VIEW, Uri.parse("shop://help/faq")))

    fun remind() {
        val intent = Intent(this, LateActivity::class.java)
        PendingIntent.getActivity(this, 0, intent, 0)
    }
}

class ItemAdapter : RecyclerView.Adapter<Row>() {
    fun open(context: Context) = context.startActivity<ItemActivity>()
    fun bind(context: Context) = context.startActivity(Intent("shop.SHOW_ITEM"))
}

class CartActivity : Base() {
    companion object {
        fun newIntent(context: Context) = Intent(context, CartActivity::class.java)
        fun start(context: Context) = context.startActivity(newIntent(context))
    }
}

class ItemActivity : Base()
class LateActivity : Base()
class ListFragment2 : Fragment(R.layout.bar)
"""
MODEL = """package shop
class HomeViewModel : ViewModel() {
    private val _items = MutableStateFlow<List<Item>>(emptyList())
    val items = _items.asStateFlow()
    val total: LiveData<Int> = repository.total()
    fun search(text: String) {}
}
"""
JAVA = """package shop;
public class LoginActivity extends Base implements View.OnClickListener {
    private static final String TAG = "login";
    private int attempts = 0;
    private Button submit;
    protected void onCreate(Bundle saved) {
        setContentView(R.layout.login);
        submit = (Button) findViewById(R.id.submit);
        submit.setOnClickListener(this);
        findViewById(R.id.terms).setOnClickListener(new View.OnClickListener() {
            public void onClick(View v) { Terms.newInstance().show(getManager(), TAG); }
        });
        findViewById(R.id.back).setOnClickListener(this::leave);
    }
    public void onClick(View v) { go(attempts > 3 ? CartActivity.class : HomeActivity.class); }
    void leave(View v) { getManager().beginTransaction().add(R.id.pane, new ListFragment2()); }
    void hint() { popup.setContentView(inflater.inflate(R.layout.bar, null)); }
    void go(Class<?> next) { startActivity(new Intent(this, next)); }
    public static class Terms extends DialogFragment {
        static Terms newInstance() { Terms made = new Terms(); return made; }
    }
}
"""
MANIFEST = """<application>
<activity android:name=".HomeActivity"/>
<activity-alias android:name=".Start" android:targetActivity="HomeActivity"><intent-filter>
  <action android:name="android.intent.action.MAIN"/>
  <category android:name="android.intent.category.LAUNCHER"/>
</intent-filter></activity-alias>
<activity android:name="shop.ItemActivity">
  <intent-filter><action android:name="shop.SHOW_ITEM"/></intent-filter>
</activity>
<activity android:name="vendor.HelpActivity"><intent-filter>
  <action android:name="android.intent.action.VIEW"/>
  <data android:scheme="shop"/><data android:host="help" android:pathPrefix="/f"/>
</intent-filter></activity>
<activity/>
</application>"""
HOME = """<include layout="@layout/bar"/>
<EditText android:id="@+id/search" android:hint="@string/search"/>
<androidx.recyclerview.widget.RecyclerView android:id="@+id/items"/>
<Button android:id="@+id/open_cart" android:text="@string/cart"/>
<TextView android:text="Help" android:onClick="help"/>"""
STRINGS = """<resources><string name="cart">Sam\\'s <b>own</b> cart</string>
<string name="search">@string/find</string><string name="find">Find</string></resources>"""
BAR = (
    '<ImageView android:id="@+id/logo" android:contentDescription="Logo"/>'
    '<include layout="@layout/bar"/>'
)
LOGIN = """<Button android:id="@+id/submit"/>
<View android:id="@+id/terms"/><View android:id="@+id/back"/>"""
CLIENT = {
    f"{MAIN}/java/shop/Home.kt": KOTLIN,
    f"{MAIN}/java/shop/Model.kt": MODEL,
    f"{MAIN}/java/shop/LoginActivity.java": JAVA,
    f"{MAIN}/AndroidManifest.xml": xml("manifest", MANIFEST),
    f"{MAIN}/res/layout/activity_home.xml": xml("LinearLayout", HOME),
    f"{MAIN}/res/layout/bar.xml": xml("merge", BAR),
    f"{MAIN}/res/layout/login.xml": xml("ScrollView", LOGIN),
    f"{MAIN}/res/layout-land/login.xml": xml("FrameLayout"),
    f"{MAIN}/res/values/strings.xml": STRINGS,
    f"{MAIN}/res/values-fr/strings.xml": STRINGS.replace("Find", "Chercher"),
    f"{MAIN}/res/drawable/logo.xml": xml("vector"),
    "app/src/androidTest/java/shop/Fake.kt": "class FakeActivity : Activity()",
}


def test_a_client_of_views(repo):
    repo.index(CLIENT)
    activities = ["Home", "Cart", "Item", "Late", "Login", "Help"]
    fragments = {"ListFragment2": "fragment", "Terms": "fragment"}
    assert screens(repo) == {f"{each}Activity": "activity" for each in activities} | fragments
    assert list(repo.db.query("MATCH (s {is_entry: true}) RETURN s.name")) == [("HomeActivity",)]
    query = "MATCH (s:Screen) WHERE NOT ()-[:RENDERS_SCREEN]->(s) RETURN s.qualified_name"
    assert list(repo.db.query(query)) == [("android:vendor.HelpActivity",)]
    assert list(map(str, repo.report.problems)) == [
        f"{MAIN}/AndroidManifest.xml, line 15: <activity> has no android:name"
    ]
    assert ways(repo) == {
        "HomeActivity > CartActivity": "intent",
        "HomeActivity > LoginActivity": "intent",
        "HomeActivity > ItemActivity": "intent",
        "HomeActivity > ListFragment2": "fragment",
        "HomeActivity > HelpActivity": "deep_link",
        "shop://help/f.* > HelpActivity": "deep_link",
        "LoginActivity > HomeActivity": "intent",
        "LoginActivity > CartActivity": "intent",
        "LoginActivity > Terms": "fragment",
        "LoginActivity > ListFragment2": "fragment",
    }
    assert state(repo, "HomeActivity") == {
        "query": "String?",
        "busy": "Boolean",
        "model": "HomeViewModel",
        "model.items": "MutableStateFlow<List<Item>>",
        "model.total": "LiveData<Int>",
    }
    assert state(repo, "LoginActivity") == {"attempts": "int", "busy": "Boolean"}
    assert components(repo, "HomeActivity") == {
        "activity_home/LinearLayout": "",
        "activity_home/LinearLayout/logo": "(Logo) taps long_click:signOut",
        "activity_home/LinearLayout/include": "",
        "activity_home/LinearLayout/search": "Find taps after_text_changed:search",
        "activity_home/LinearLayout/items": "scrolls",
        "activity_home/LinearLayout/open_cart": "Sam's own cart taps click:start",
        "activity_home/LinearLayout/TextView": "Help taps click:help",
    }
    assert components(repo, "LoginActivity") == {
        "login/ScrollView": "scrolls",
        "login/ScrollView/submit": "taps click:onClick",
        "login/ScrollView/terms": "taps click:onClick",
        "login/ScrollView/back": "taps click:leave",
        "login-land/FrameLayout": "",
    }


def test_a_snippet_needs_no_imports_and_follows_edits(repo):
    code = "class A : Activity() {\n fun onCreate() { setContentView(R.layout.a) }\n}"
    repo.index({"A.kt": code, "a.xml": xml("Button", "", 'android:text="@string/go"')})
    assert components(repo, "A") == {"a/Button": "@string/go taps"}
    repo.edit({"strings.xml": '<resources><string name="go">Go</string></resources>'})
    assert components(repo, "A") == {"a/Button": "Go taps"}
    repo.edit({"a.xml": xml("Button", "<b>")})
    assert (screens(repo), components(repo, "A")) == ({"A": "activity"}, {})
    assert list(map(str, repo.report.problems)) == [
        "a.xml, line 3: not well-formed XML: mismatched tag"
    ]


def test_a_file_is_reported_though_its_damage_took_the_namespace(repo):
    damaged = {
        "AndroidManifest.xml": "<manifest>\n<application",
        "res/layout-land/cart.xml": "<?xml version='1.0'?>\n<LinearLayout xmlns:andr",
        "res/navigation/main.xml": "<navigation>\n</fragment>",
        "res/values/strings.xml": "<resources>\n<stri",
        "row.xml": '<FrameLayout>\n<Button android:id="@+id/a"/></FrameLayout>',
    }
    code = "class A : BaseActivity() { fun f() { setContentView(R.layout.a) } }"
    repo.index(damaged | {"A.kt": code, "res/layout/a.xml": "<Button/>", "layout/web.xml": "<a"})
    assert {each.path: each.line for each in repo.report.problems} == dict.fromkeys(damaged, 2)
    assert components(repo, "A") == {"a/Button": "taps"}


def test_kotlin_that_the_grammar_stumbles_on_costs_no_screen(repo):
    code = """class A : BaseActivity() {
        var open = false
        val model: Missing by viewModels<MissingViewModel>()
        override fun onCreate() {
            open = true
            val later = suspend { $$"$1" }
            when (item) {
                is Cart if item.isFull -> list.forEach { open(B::class.java) }
            }
        }
        context(log: Log)
        private fun open(screen: Class<*>) = startActivity(Intent(this, screen))
    }
    class B : Activity()"""
    broken = "class C : Activity() {\n fun a() {}\n\n fun b( { ]]\n }\n fun c() {}\n}"
    repo.index({"A.kt": code, "C.kt": broken})
    assert [(each.path, each.line) for each in repo.report.problems] == [("C.kt", 4)]
    assert ways(repo) == {"A > B": "intent"}
    assert state(repo, "A") == {"open": "Boolean", "model": "Missing"}
    assert ("A.onCreate", "A.open") in repo.links("CALLS")


def test_an_entity_is_refused_and_other_frameworks_are_left_alone(repo):
    entity = '<!DOCTYPE resources [<!ENTITY e SYSTEM "secret.txt">]>'
    entity += '<resources><string name="a">&e;</string></resources>'
    task = "import io.flow.Activity;\nclass Task extends Activity {}"
    repo.index({"res/values/strings.xml": entity, "secret.txt": "x", "Task.java": task})
    assert screens(repo) == {}
    assert ["never expanded" in each.message for each in repo.report.problems] == [True]


GRAPH = """
<fragment android:id="@+id/list" android:name="shop.ListPage">
  <action android:id="@+id/to_pay" app:destination="@id/checkout"/>
</fragment>
<dialog android:id="@+id/about" android:name="shop.About">
  <deepLink app:uri="shop.test/about/{tab}"/>
</dialog>
<navigation android:id="@+id/account" app:startDestination="@id/profile">
  <fragment android:id="@+id/profile" android:name="shop.Profile"/>
</navigation>
<include app:graph="@navigation/checkout"/>
<action android:id="@+id/action_global_about" app:destination="@id/about"/>
<action android:id="@+id/unused" app:destination="@id/list"/>"""
PAGES = """package shop
class Host : AppCompatActivity(R.layout.host)
abstract class Bound<B> : Fragment()
class ListPage : Bound<PageBinding>() {
    fun account() = findNavController().navigate(R.id.account)
}
class Pay : Fragment() {
    fun about() = findNavController().navigate(MainDirections.actionGlobalAbout())
}
class Profile : Fragment() {
    fun about(tab: Int) = findNavController().navigate("https://shop.test/about/$tab".toUri())
}
class About : DialogFragment()
class Actions {
    fun buy() {}
}
"""


def test_navigation_graphs_and_data_binding(repo):
    host = (
        '<fragment app:navGraph="@navigation/main"/><BottomNavigationView app:menu="@menu/tabs"/>'
    )
    page = (
        '<data><variable name="it" type="shop.Actions"/></data>'
        '<View android:onClick="@{() -> it.buy()}"/>'
    )
    pay = '<fragment android:id="@+id/pay" android:name="shop.Pay"/>'
    starts = 'android:id="@+id/checkout" app:startDestination="@id/pay"'
    repo.index(
        {
            "Pages.kt": PAGES,
            "res/navigation/main.xml": xml("navigation", GRAPH, 'app:startDestination="@id/list"'),
            "res/navigation/checkout.xml": xml("navigation", pay, starts),
            "res/layout/host.xml": xml("FrameLayout", host),
            "res/layout/page.xml": xml("layout", page),
            "res/menu/tabs.xml": xml("menu", '<item android:id="@+id/account"/>'),
        }
    )
    assert ways(repo) == {
        "Host > ListPage": "start_destination",
        "Host > Profile": "menu",
        "ListPage > Pay": "action",
        "ListPage > Profile": "action",
        "Pay > About": "action",
        "Profile > About": "deep_link",
        "shop.test/about/{tab} > About": "deep_link",
    }
    assert components(repo, "ListPage") == {"page/View": "taps click:buy"}


def test_a_resource_is_of_the_nearest_module_and_source_set(repo):
    def activity(package, name, imports=""):
        return f"package {package}\n{imports}\nclass {name} : Activity(R.layout.main)"

    repo.index(
        {
            "one/src/main/java/A.kt": activity("one", "A"),
            "one/src/paid/java/B.kt": activity("one", "B"),
            "one/src/free/java/B.kt": activity("one", "B"),
            "two/src/main/java/C.kt": activity("two.ui", "C"),
            "app/src/main/java/D.kt": activity("app", "D", "import two.R"),
            "app/src/main/java/E.kt": activity("app", "E"),
            "one/src/main/res/layout/main.xml": xml("One"),
            "one/src/paid/res/layout/main.xml": xml("Paid"),
            "two/src/main/res/layout/main.xml": xml("Two"),
        }
    )
    found = {name: sorted(components(repo, name)) for name in "ABCDE"}
    assert found == {
        "A": ["main/One"],
        "B": ["main/One", "main/Paid"],
        "C": ["main/Two"],
        "D": ["main/Two"],
        "E": [],
    }
