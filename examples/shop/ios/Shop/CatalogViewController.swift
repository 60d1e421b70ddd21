import UIKit

final class CatalogViewController: UITableViewController {
    private var products: [Product] = []

    override func viewDidLoad() {
        super.viewDidLoad()
        Task {
            products = try await ShopClient.shared.products()
            tableView.reloadData()
        }
    }

    override func tableView(_ tableView: UITableView, numberOfRowsInSection section: Int) -> Int {
        products.count
    }

    override func prepare(for segue: UIStoryboardSegue, sender: Any?) {
        if let details = segue.destination as? ProductViewController,
           let row = tableView.indexPathForSelectedRow?.row {
            details.product = products[row]
        }
    }
}
