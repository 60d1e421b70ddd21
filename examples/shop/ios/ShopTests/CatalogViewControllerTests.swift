import XCTest
@testable import Shop

final class CatalogViewControllerTests: XCTestCase {
    func testStartsEmpty() {
        let catalog = CatalogViewController()
        XCTAssertEqual(catalog.tableView(catalog.tableView, numberOfRowsInSection: 0), 0)
    }
}
