import SwiftUI
import UIKit

final class ProductViewController: UIViewController {
    @IBOutlet private weak var nameLabel: UILabel!
    var product: Product!

    override func viewDidLoad() {
        super.viewDidLoad()
        nameLabel.text = product.name
    }

    @IBAction func buy(_ sender: UIButton) {
        Task {
            try await ShopClient.shared.addToCart(product)
            present(UIHostingController(rootView: CheckoutView()), animated: true)
        }
    }
}
