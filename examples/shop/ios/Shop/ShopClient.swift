import Foundation

struct Product: Decodable {
    let id: Int
    let name: String
}

struct Order: Decodable, Identifiable {
    let id: Int
    let status: String
}

final class ShopClient {
    static let shared = ShopClient()
    private let base = URL(string: "https://shop.example.com")!

    func products() async throws -> [Product] {
        let (data, _) = try await URLSession.shared.data(from: base.appendingPathComponent("products"))
        return try JSONDecoder().decode([Product].self, from: data)
    }

    func orders() async throws -> [Order] {
        let (data, _) = try await URLSession.shared.data(from: base.appendingPathComponent("orders"))
        return try JSONDecoder().decode([Order].self, from: data)
    }

    func addToCart(_ product: Product) async throws {
        var request = URLRequest(url: base.appendingPathComponent("cart/items"))
        request.httpMethod = "POST"
        request.setValue("application/json", forHTTPHeaderField: "Content-Type")
        request.httpBody = try JSONEncoder().encode(["product_id": product.id])
        _ = try await URLSession.shared.data(for: request)
    }

    func placeOrder(address: String) async throws {
        var request = URLRequest(url: base.appendingPathComponent("orders"))
        request.httpMethod = "POST"
        request.setValue("application/json", forHTTPHeaderField: "Content-Type")
        request.httpBody = try JSONEncoder().encode(["address": address])
        _ = try await URLSession.shared.data(for: request)
    }

    func cancel(_ order: Order) async throws {
        var request = URLRequest(url: base.appendingPathComponent("orders/\(order.id)/cancel"))
        request.httpMethod = "POST"
        _ = try await URLSession.shared.data(for: request)
    }
}
