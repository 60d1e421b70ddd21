-- MySQL dump 10.13  Distrib 8.0.36, for Linux (x86_64)
--
-- Host: localhost    Database: shop
/*!40101 SET @OLD_CHARACTER_SET_CLIENT=@@CHARACTER_SET_CLIENT */;
DROP TABLE IF EXISTS `customers`;
CREATE TABLE `customers` (
  `id` int unsigned NOT NULL AUTO_INCREMENT,
  `email` varchar(80) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4;
LOCK TABLES `customers` WRITE;
/*!40000 ALTER TABLE `customers` DISABLE KEYS */;
INSERT INTO `customers` VALUES (1,'o\'brien; DROP TABLE orders;'),(2,_binary 'x\\');
UNLOCK TABLES;
# A comment, in MySQL's way
/*!50001 CREATE VIEW `open_orders` AS SELECT 1 AS `stand_in`*/;
DROP TABLE IF EXISTS `orders`;
CREATE TABLE `orders` (
  `id` int NOT NULL,
  `customer_id` int DEFAULT NULL,
  `status` varchar(20) NOT NULL DEFAULT 'new' COMMENT 'Café''s state; of it',
  PRIMARY KEY (`id`),
  UNIQUE KEY `by_status` (`status`(10),`customer_id`) USING BTREE,
  CONSTRAINT `fk` FOREIGN KEY (`customer_id`) REFERENCES `customers` (`id`) ON DELETE SET NULL
) ENGINE=InnoDB COMMENT='All of them';
DELIMITER ;;
/*!50003 CREATE*/ /*!50017 DEFINER=`root`@`localhost`*/ /*!50003 TRIGGER `t` AFTER DELETE ON `customers` FOR EACH ROW BEGIN
  DECLARE who TEXT;
  SELECT email INTO who FROM customers WHERE id = OLD.id;
  IF who IS NOT NULL THEN
    UPDATE orders SET status = IF(id > 0, 'seen', 'new') WHERE customer_id = OLD.id;
  END IF;
END */;;
DELIMITER ;
/*!50001 DROP VIEW IF EXISTS `open_orders`*/;
/*!50001 CREATE ALGORITHM=UNDEFINED */
/*!50013 DEFINER=`root`@`localhost` SQL SECURITY DEFINER */
/*!50001 VIEW `open_orders` AS select `o`.`id` AS `id`,`o`.`status` AS `state` from `orders` `o` */;
